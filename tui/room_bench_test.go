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
	"testing"
	"time"

	"reentry/tui/internal/testkit/harness"
)

// BenchmarkRoom times a page key until its frame is on the terminal, while 1,000
// clients from one address follow and vote, 20 more flood, and 20 read nothing.
// The baseline is an empty room, while the crowd is still. A lost vote fails it.
func BenchmarkRoom(b *testing.B) {
	const voters, nuisances, turns = 1000, 20, 10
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

	random := rand.New(rand.NewPCG(1, 2))
	turn := func(term *harness.Terminal) (took time.Duration) {
		for i := range turns {
			key := []string{harness.PageUp, harness.PageDown}[i%2]
			// The key falls anywhere between two frames, and in the last one's broadcast.
			time.Sleep(time.Duration(50+random.IntN(100)) * time.Millisecond)
			took += timed(func() {
				term.Press(key)
				term.Until("the other slide", func(screen string) bool {
					return strings.Contains(screen, "vote on your phone") == (key == harness.PageDown)
				})
			})
		}
		return took / turns
	}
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
		full.WaitFor(fmt.Sprintf("%d ○ ██████████ %d", option+1, voters))
		full.Press(harness.PageUp)
		time.Sleep(time.Second / 2) // for the last broadcast to end before the baseline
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
