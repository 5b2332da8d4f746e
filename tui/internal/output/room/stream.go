package room

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"slices"
	"time"

	"reentry/tui/internal/view/markdown"
)

const (
	// debounce lets the speaker's frame be drawn first, and makes one broadcast for several quick keys.
	debounce = 40 * time.Millisecond
	// heartbeat is how often a phone is told that its stream is alive. phone.js allows for it.
	heartbeat = 10 * time.Second
	// batch is how many followers are woken in a millisecond, so that a key never queues behind them all.
	batch = 4
)

// A view is a slide as it is sent, without what differs between phones.
type view struct {
	slide []byte    // JSON; nil before the first
	poll  pollState // zero without a question
}

func (s Slide) encode(unready error) []byte {
	sent := struct {
		Title    string        `json:"title"`
		Lang     string        `json:"lang"`
		HTML     template.HTML `json:"html"`
		Options  []string      `json:"options,omitzero"`
		Practice Practice      `json:"practice,omitzero"`
		Unready  string        `json:"unready,omitzero"`
	}{Title: s.Title, Lang: s.Lang, HTML: s.HTML(), Practice: s.Practice}
	switch { // the cause of a failure is for the speaker, and may name their files
	case s.Practice.ID == "" || unready == nil:
	case errors.Is(unready, ErrBuilding):
		sent.Unready = "The editor is being prepared, and will open here by itself."
	default:
		sent.Unready = "This room can't run exercises in a browser. Use reentry in a terminal instead."
	}
	for _, option := range s.Poll.Options {
		sent.Options = append(sent.Options, markdown.InlineHTML(option))
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // which would double its size
	_ = encoder.Encode(sent)     // strings always encode
	return bytes.TrimSpace(encoded.Bytes())
}

// A pollState is the state of a question for one phone.
type pollState struct {
	ID     string `json:"id"`
	Open   bool   `json:"open"`
	Mine   *int   `json:"mine,omitzero"`
	Answer *int   `json:"answer,omitzero"`
	Tally  Tally  `json:"tally,omitzero"`
}

// broadcast renders the newest slide, once for everyone, and wakes the followers.
func (r *Room) broadcast(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.moved:
		}
		pause(ctx, debounce)
		r.changed.send()
		for i, follower := range r.render() {
			follower.send()
			if (i+1)%batch == 0 && !pause(ctx, time.Millisecond) {
				return
			}
		}
	}
}

// render returns the followers that have yet to see the slide.
func (r *Room) render() []signal {
	r.mu.Lock()
	select {
	case <-r.moved: // during the pause
	default:
	}
	s, unready := r.slide, r.unready
	r.mu.Unlock()
	if s.HTML == nil { // the engine was ready before the first slide
		return nil
	}
	encoded := s.encode(unready)

	r.mu.Lock()
	defer r.mu.Unlock()
	r.view = view{slide: encoded}
	if poll := s.Poll; poll.ID != "" {
		r.view.poll = pollState{ID: poll.ID, Open: !r.votes(poll).Closed && !poll.Revealed}
		if poll.Revealed {
			r.view.poll.Tally = count(r.votes(poll))
		}
		if poll.Revealed && poll.Answer >= 0 {
			r.view.poll.Answer = &poll.Answer
		}
	}
	return slices.Collect(maps.Keys(r.followers))
}

// viewFor returns all that a phone needs, so that it never matters what it missed.
func (r *Room) viewFor(voter string) ([]byte, *pollState) {
	r.mu.Lock()
	defer r.mu.Unlock()
	poll := r.view.poll
	if poll.ID == "" {
		return r.view.slide, nil
	}
	if mine, voted := r.polls[poll.ID].ByVoter[voter]; voted {
		poll.Mine = &mine
	}
	return r.view.slide, &poll
}

func (r *Room) follow(voter string) (woken signal, leave func()) {
	woken = make(signal, 1)
	woken.send()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.followers[woken] = voter
	r.changed.send()
	return woken, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.followers, woken)
		r.changed.send()
	}
}

// serveStream sends server-sent events. A slow phone holds up only its own
// goroutine, and skips to the newest slide.
func (r *Room) serveStream(w http.ResponseWriter, request *http.Request) {
	control, voter := http.NewResponseController(w), voterOf(request)
	woken, leave := r.follow(voter)
	defer leave()
	w.Header().Set("Content-Type", "text/event-stream")
	var sent []byte
	for {
		var slide []byte
		var poll *pollState
		select {
		case <-request.Context().Done():
			return
		case <-time.After(heartbeat):
		case <-woken:
			slide, poll = r.viewFor(voter)
		}
		// The flush reports any failure before it.
		_ = control.SetWriteDeadline(time.Now().Add(timeout))
		encoded, _ := json.Marshal(poll) // numbers and strings always encode
		switch {
		case slide == nil:
			_, _ = fmt.Fprint(w, "data: {}\n\n")
		case bytes.Equal(slide, sent):
			_, _ = fmt.Fprintf(w, "data: {\"poll\":%s}\n\n", encoded)
		default:
			sent = slide
			_, _ = fmt.Fprintf(w, "data: {\"slide\":%s,\"poll\":%s}\n\n", slide, encoded)
		}
		if control.Flush() != nil {
			return
		}
	}
}

// pause waits, and reports whether ctx is still live.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
