//go:build unix

package tui

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"reentry/tui/internal/testkit/harness"
)

// BenchmarkRoom times a page key until its frame is on the terminal, while 1,000
// clients from one address follow and vote, 20 more flood, and 20 read nothing.
// The baseline is an empty room, while the crowd is still. A lost vote fails it.
func BenchmarkRoom(b *testing.B) {
	const voters, nuisances = 1000, 20
	empty, _ := openRoom(b)
	full, address := openRoom(b)
	open := func(client *http.Client, path, form string) io.ReadCloser {
		method := http.MethodGet
		if form != "" {
			method = http.MethodPost
		}
		request := must(http.NewRequestWithContext(b.Context(), method, address+path, strings.NewReader(form)))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response := must(client.Do(request))
		if response.StatusCode != http.StatusOK {
			b.Errorf("%s %s: %s", method, path, response.Status)
		}
		return response.Body
	}
	drain := func(body io.ReadCloser) {
		_, _ = io.Copy(io.Discard, body)
		_ = body.Close()
	}
	clients := make([]*http.Client, voters+nuisances)
	for i := range clients {
		clients[i] = &http.Client{Jar: must(cookiejar.New(nil)), Transport: &http.Transport{}}
		drain(open(clients[i], "", ""))
		if stream := open(clients[i], "events", ""); i < voters {
			go drain(stream)
		}
	}
	full.WaitFor(fmt.Sprint(len(clients), " joined"))
	for _, term := range []*harness.Terminal{empty, full} {
		term.Press(harness.PageDown, harness.PageDown)
		term.Until("the question", ran("0 votes"))
	}
	poll := firstPoll(open(clients[0], "events", ""))

	turn := turner("vote on your phone")
	option := 0
	compare(b, func() time.Duration { return turn(empty) }, func() time.Duration {
		option = (option + 1) % 3
		flooding, stop := context.WithTimeout(b.Context(), time.Minute)
		var crowd sync.WaitGroup
		for _, client := range clients[:voters] {
			crowd.Go(func() { drain(open(client, "vote", fmt.Sprintf("poll=%s&option=%d", poll, option))) })
		}
		for _, client := range clients[voters:] {
			crowd.Go(func() {
				for flooding.Err() == nil {
					drain(open(client, "", ""))
				}
			})
		}
		took := turn(full)
		stop()
		crowd.Wait()
		full.Press(harness.PageDown)
		full.WaitFor(fmt.Sprintf("%c ○ ██████████ %d", 'a'+option, voters))
		full.Press(harness.PageUp)
		time.Sleep(time.Second / 2) // for the last broadcast to end before the baseline
		return took
	})
}

// turner returns a function that pages back from the slide that has some text, and forward again, and times a key.
func turner(text string) func(*harness.Terminal) time.Duration {
	const turns = 10
	random := rand.New(rand.NewPCG(1, 2))
	return func(term *harness.Terminal) (took time.Duration) {
		for i := range turns {
			key := []string{harness.PageUp, harness.PageDown}[i%2]
			// The key falls anywhere between two frames, and in the last one's broadcast.
			time.Sleep(time.Duration(50+random.IntN(100)) * time.Millisecond)
			took += timed(func() {
				term.Press(key)
				term.Until("the other slide", func(screen string) bool { return strings.Contains(screen, text) == (key == harness.PageDown) })
			})
		}
		return took / turns
	}
}

// BenchmarkRoomLoadingTheEngine times a page key while 100 clients are all downloading the real engine.
// The baseline is an empty room. A download that fails or is cut short fails it.
func BenchmarkRoomLoadingTheEngine(b *testing.B) {
	const clients = 100
	empty, _ := atExercise(b, b.TempDir())
	full, address := atExercise(b, b.TempDir())
	turn := turner("Your turn")
	compare(b, func() time.Duration { return turn(empty) }, func() time.Duration {
		var started, crowd sync.WaitGroup
		var finished atomic.Int32
		started.Add(clients)
		for range clients {
			crowd.Go(func() {
				client := &http.Client{Transport: &http.Transport{DisableCompression: true}} // each laptop unpacks its own
				defer client.CloseIdleConnections()
				response := must(client.Get(address + "files/engine.js"))
				started.Done()
				if size, err := io.Copy(io.Discard, response.Body); err != nil || size < 1<<20 {
					b.Errorf("%s after %d bytes: %v", response.Status, size, err)
				}
				finished.Add(1)
			})
		}
		started.Wait()
		took := turn(full)
		if finished.Load() == clients {
			b.Error("the downloads ended before the keys did")
		}
		crowd.Wait()
		return took
	})
}

// firstPoll returns the ID of the first question in a stream.
func firstPoll(stream io.ReadCloser) string {
	defer stream.Close() //nolint:errcheck // it is only read
	for lines := bufio.NewReader(stream); ; {
		if _, rest, found := strings.Cut(must(lines.ReadString('\n')), `"poll":{"id":"`); found {
			id, _, _ := strings.Cut(rest, `"`)
			return id
		}
	}
}
