package room

import (
	"bufio"
	"context"
	"encoding/json"
	"html/template"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"reentry/lessons/progress"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var engineScript = strings.Repeat("globalThis.reentryEngine = {};\n", 1000)

func engine(context.Context) ([]byte, error) { return []byte(engineScript), nil }

// serve opens a room on loopback, after any changes to its limiter.
func serve(t *testing.T, changes ...func(*limiter)) *Room {
	r := newRoom(resumable(progress.TalkRoom{}), engine)
	for _, change := range changes {
		change(r.limiter)
	}
	server := httptest.NewUnstartedServer(nil)
	server.Config = r.server
	server.Start()
	r.url = server.URL + r.path()
	t.Cleanup(server.Close)
	t.Cleanup(r.Close)
	return r
}

func slide(html string, poll Poll) Slide {
	return Slide{Title: "A lesson", HTML: func() template.HTML { return template.HTML(html) }, Poll: poll}
}

var (
	asked    = Poll{ID: "q", Options: []string{"a", "b", "c"}, Answer: -1}
	revealed = Poll{ID: "q", Options: asked.Options, Revealed: true, Answer: 1}
)

type phone struct {
	t    *testing.T
	room *Room
	*http.Client
}

func join(t *testing.T, r *Room) phone {
	p := phone{t, r, &http.Client{Jar: must(cookiejar.New(nil)), Transport: &http.Transport{}, Timeout: time.Minute}}
	if got := status(p.Get(r.url)); got != http.StatusOK {
		t.Fatalf("the page has status %d", got)
	}
	return p
}

func status(response *http.Response, err error) int {
	if err != nil {
		return 0
	}
	_, _ = io.Copy(io.Discard, response.Body)
	_ = response.Body.Close()
	return response.StatusCode
}

func (p phone) vote(option, want int) {
	p.t.Helper()
	if got := status(p.PostForm(p.room.url+"vote", url.Values{"poll": {"q"}, "option": {strconv.Itoa(option)}})); got != want {
		p.t.Errorf("a vote for %d has status %d, want %d", option, got, want)
	}
}

// follow opens a stream. Its function waits for the slide that has some text.
func (p phone) follow() func(text string) pollState {
	response := must(p.Get(p.room.url + "events"))
	p.t.Cleanup(func() { _ = response.Body.Close() })
	lines := bufio.NewReader(response.Body)
	return func(text string) pollState {
		for {
			if line := must(lines.ReadString('\n')); strings.Contains(line, text) {
				var news struct{ Poll pollState }
				if err := json.Unmarshal([]byte(strings.TrimPrefix(line, "data: ")), &news); err != nil {
					p.t.Fatal(err)
				}
				return news.Poll
			}
		}
	}
}

func hasTally(t *testing.T, r *Room, want ...int) {
	t.Helper()
	if got := r.Tally(asked); !slices.Equal(got, want) {
		t.Errorf("the tally is %v, want %v", got, want)
	}
}

func TestABrowserHasOneVoteWhichItMayChangeUntilTheReveal(t *testing.T) {
	r := serve(t)
	ann, bob := join(t, r), join(t, r)
	ann.vote(0, http.StatusConflict)
	r.Show(slide("question", asked))
	ann.vote(0, http.StatusOK)
	bob.vote(0, http.StatusOK)
	status(ann.Get(r.url)) // a reload
	ann.vote(1, http.StatusOK)
	ann.vote(3, http.StatusBadRequest)
	ann.vote(-1, http.StatusBadRequest)
	hasTally(t, r, 1, 1, 0)

	r.Show(slide("answer", revealed))
	bob.vote(1, http.StatusConflict)
	r.Show(slide("question", asked))
	bob.vote(1, http.StatusConflict)
	hasTally(t, r, 1, 1, 0)
}

func TestAQuestionPassedByMistakeCanBePutAgain(t *testing.T) {
	r := serve(t)
	r.Show(slide("answer", revealed))
	r.Show(slide("question", asked))
	join(t, r).vote(2, http.StatusOK)
}

func TestAPhoneCatchesUpAndHasNoAnswerBeforeTheReveal(t *testing.T) {
	r := serve(t)
	early := asked
	early.Answer = 1
	r.Show(slide("question", early))
	ann := join(t, r)
	ann.vote(2, http.StatusOK)
	await := ann.follow()
	if s := await("question"); !s.Open || s.Mine == nil || *s.Mine != 2 || s.Answer != nil || s.Tally != nil {
		t.Errorf("the question stands at %+v", s)
	}
	r.Show(slide("because", revealed))
	for _, s := range []pollState{await("because"), join(t, r).follow()("because")} {
		if s.Open || s.Answer == nil || *s.Answer != 1 || !slices.Equal(s.Tally, Tally{0, 0, 1}) {
			t.Errorf("the reveal stands at %+v", s)
		}
	}
}

func TestOnlyTheRoomsOwnAddressesAreServed(t *testing.T) {
	r := serve(t)
	r.Show(slide("question", asked))
	root, ann := strings.TrimSuffix(r.url, r.path()), join(t, r)
	for _, address := range []string{root, root + "/events", root + "/" + r.secret[1:] + "/", r.url + "phone.js", r.url + "../go.mod", serve(t).path()} {
		if !strings.HasPrefix(address, root) {
			address = root + address // another talk's secret
		}
		if got := status(ann.Get(address)); got != http.StatusNotFound {
			t.Errorf("%s has status %d", address, got)
		}
	}
	const form = "application/x-www-form-urlencoded"
	large := must(http.NewRequest(http.MethodGet, r.url, nil))
	large.Header.Set("Padding", strings.Repeat("x", 2*maxHeaderBytes))
	for name, c := range map[string][2]int{
		"no last slash": {status(ann.Get(strings.TrimSuffix(r.url, "/"))), http.StatusOK},
		"a vote by GET": {status(ann.Get(r.url + "vote?poll=q&option=1")), http.StatusMethodNotAllowed},
		"no cookie":     {status((&http.Client{Transport: ann.Transport}).Post(r.url+"vote", form, strings.NewReader("poll=q&option=1"))), http.StatusForbidden},
		"a long body":   {status(ann.Post(r.url+"vote", form, strings.NewReader("poll=q&option=1&"+strings.Repeat("x", maxBodyBytes)))), http.StatusBadRequest},
		"a long header": {status(ann.Do(large)), http.StatusRequestHeaderFieldsTooLarge},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: status %d, want %d", name, c[0], c[1])
		}
	}
	hasTally(t, r, 0, 0, 0)
}

func TestAQuestionTakesOnlySoManyVoters(t *testing.T) {
	r := serve(t)
	r.Show(slide("question", asked))
	for voter := range maxVoters + 1 {
		r.vote(strconv.Itoa(voter), "q", 0)
	}
	r.vote("0", "q", 1)
	hasTally(t, r, maxVoters-1, 1, 0)
}

func TestAConnectionTooManyIsClosedUntilAnotherLeaves(t *testing.T) {
	for name, limit := range map[string]func(*limiter){
		"in all": func(d *limiter) { d.most = 2 }, "from one address": func(d *limiter) { d.mostPerAddress = 2 },
	} {
		r := serve(t, limit)
		ann, _, late := join(t, r), join(t, r), &http.Client{Transport: &http.Transport{}}
		if got := status(late.Get(r.url)); got != 0 {
			t.Errorf("%s: a third connection got status %d", name, got)
		}
		ann.CloseIdleConnections()
		for tries := 0; status(late.Get(r.url)) != http.StatusOK; tries++ {
			if tries == 2000 {
				t.Fatalf("%s: the place was never free again", name)
			}
		}
	}
}

func TestRequestsOverTheRateWaitAndAreNotLost(t *testing.T) {
	r := serve(t)
	r.Show(slide("question", asked))
	began, ann := time.Now(), join(t, r)
	for range 12 {
		ann.vote(1, http.StatusOK)
	}
	// Ten are a burst. No load on the machine can make the other three faster.
	if took := time.Since(began); took < 2*time.Second/ownRequestRate {
		t.Errorf("13 requests on one connection were served in %v", took)
	}
	hasTally(t, r, 0, 1, 0)
}

func TestAPhoneThatReadsNothingHoldsUpNoOther(t *testing.T) {
	r := serve(t)
	join(t, r).follow()
	await := join(t, r).follow()
	for i := range 4 { // more than a socket's buffers hold
		name := "slide " + strconv.Itoa(i)
		r.Show(slide(name+strings.Repeat(" ", 2<<20), Poll{}))
		await(name)
	}
}

func TestTheAddressIsOneThatPhonesCanReach(t *testing.T) {
	on := func(name, address string, flags net.Flags) network {
		return network{name, flags, netip.MustParseAddr(address)}
	}
	up := net.FlagUp | net.FlagRunning
	useless := []network{on("lo", "127.0.0.1", up|net.FlagLoopback), on("eth0", "10.0.0.2", net.FlagUp), on("eth1", "169.254.3.4", up), on("wlan0", "fe80::1", up)}
	laptop := append(slices.Clip(useless), on("docker0", "172.17.0.1", up), on("utun3", "10.8.0.2", up|net.FlagPointToPoint),
		on("vEthernet (WSL)", "172.20.0.1", up), on("wlan0", "fd00::5", up), on("wlan0", "192.168.1.5", up))
	for _, c := range []struct {
		asked        string
		networks     []network
		listen, host string
	}{
		{"", laptop, "192.168.1.5:0", "192.168.1.5"},
		{":8080", laptop, "192.168.1.5:8080", "192.168.1.5"},
		{"0.0.0.0:8080", laptop, "0.0.0.0:8080", "192.168.1.5"},
		{"", []network{on("docker0", "172.17.0.1", up), on("en0", "203.0.113.7", up)}, "203.0.113.7:0", "203.0.113.7"},
		{"", []network{on("en0", "fd00::5", up)}, "[fd00::5]:0", "fd00::5"},
		{"127.0.0.1", nil, "127.0.0.1:0", "127.0.0.1"},
		{"[::1]", nil, "[::1]:0", "::1"},
		{"talk.example:80", nil, "talk.example:80", "talk.example"},
		{"", useless, "", ""},
		{"8080", laptop, "", ""},
	} {
		listen, host, err := addresses(c.asked, func() ([]network, error) { return c.networks, nil })
		if (err != nil) != (c.host == "") || err == nil && (listen != c.listen || host != c.host) {
			t.Errorf("%q gives %s and %s, %v; want %s and %s", c.asked, listen, host, err, c.listen, c.host)
		}
	}
}
