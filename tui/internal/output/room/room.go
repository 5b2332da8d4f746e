// Package room serves a talk to the audience's browsers, and counts their votes.
//
// A browser can do three things, all under the talk's secret: load the one page,
// follow a stream of slides, and vote. What the presenter calls never waits for
// any of them.
package room

import (
	"context"
	"crypto/rand"
	"html/template"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Slide is what the phones show.
type Slide struct {
	Title string               // plain text
	Lang  string               // of the text; may be empty
	HTML  func() template.HTML // is called in the background
	Poll  Poll                 // zero unless the slide asks or reveals a question
}

// A Room is the audience of one talk.
type Room struct {
	secret  string
	page    page
	limiter *limiter
	url     string
	stop    context.CancelFunc
	server  *http.Server
	done    sync.WaitGroup

	moved   signal // there is a slide to render
	counted signal // a tally or the number of followers has changed

	mu        sync.Mutex
	slide     Slide
	polls     map[string]*ballots
	view      view
	followers map[signal]struct{}
}

// A signal holds one wake-up, however many were sent.
type signal chan struct{}

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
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

// Open listens at HOST:PORT, HOST or :PORT, or with no address on the local
// network. The room must be closed.
func Open(address string) (*Room, error) {
	listen, host, err := addresses(address, localNetworks)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", listen)
	if err != nil {
		return nil, err
	}
	r := newRoom()
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	r.url = (&url.URL{Scheme: "http", Host: net.JoinHostPort(host, port), Path: r.path()}).String()
	r.done.Go(func() { _ = r.server.Serve(listener) }) // it tries again after any temporary error
	return r, nil
}

func newRoom() *Room {
	const secretLength = 16 // 80 bits, which leaves the QR code small enough for 24 rows
	ctx, stop := context.WithCancel(context.Background())
	r := &Room{
		secret: strings.ToLower(rand.Text()[:secretLength]), page: newPage(), limiter: newLimiter(), stop: stop,
		moved: make(signal, 1), counted: make(signal, 1),
		polls: map[string]*ballots{}, followers: map[signal]struct{}{},
	}
	r.server = &http.Server{
		Handler: r.limiter.pace(r.routes()), ConnState: r.limiter.count, ConnContext: r.limiter.admit,
		BaseContext: func(net.Listener) context.Context { return ctx },
		ReadTimeout: timeout, WriteTimeout: 2 * timeout, MaxHeaderBytes: maxHeaderBytes,
		DisableGeneralOptionsHandler: true,
		ErrorLog:                     log.New(io.Discard, "", 0), // the terminal is the slide
	}
	r.done.Go(func() { r.broadcast(ctx) })
	return r
}

func (r *Room) path() string { return "/" + r.secret + "/" }

// URL returns the address that the audience opens.
func (r *Room) URL() string { return r.url }

// Close disconnects everyone.
func (r *Room) Close() {
	r.stop()
	_ = r.server.Close() // nothing is left to do about a listener that will not close
	r.done.Wait()
}

// Show sends a slide to the phones. Its poll opens or closes at once.
func (r *Room) Show(s Slide) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.slide = s
	if s.Poll.ID != "" {
		r.ballots(s.Poll).show(s.Poll)
	}
	r.moved.send()
}

// Followers returns how many browsers are showing the talk.
func (r *Room) Followers() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.followers)
}

// Changed waits until a tally or the number of followers has changed. However
// fast votes come, it returns at most five times a second.
func (r *Room) Changed(ctx context.Context) error {
	if pause(ctx, time.Second/5) {
		select {
		case <-r.counted:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
