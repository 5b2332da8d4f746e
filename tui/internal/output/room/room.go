// Package room serves a talk to the audience's browsers, and counts their votes.
//
// Everything is under the talk's secret. A browser can load the page, follow a stream
// of slides, vote, load an exercise and its engine, and report how that is going.
// What the presenter calls never waits for any of them.
package room

import (
	"context"
	"html/template"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"reentry/lessons/progress"
)

// A Slide is what the phones show.
type Slide struct {
	Title    string               // plain text
	Lang     string               // of the text; may be empty
	HTML     func() template.HTML // is called in the background
	Poll     Poll                 // zero unless the slide asks or reveals a question
	Practice Practice             // zero unless the slide has exercises
}

// A Room is the audience of one talk.
type Room struct {
	secret  string
	port    int
	opened  time.Time
	page    page
	limiter *limiter
	url     string
	build   func() // starts to build the engine, once
	stop    context.CancelFunc
	server  *http.Server
	done    sync.WaitGroup

	moved   signal // there is a slide to render
	counted signal // a tally, a board or the number of followers has changed

	mu        sync.Mutex
	slide     Slide
	polls     map[string]*ballots
	boards    map[string]*board
	files     map[string]func() (download, error) // by name
	unready   error                               // why there is no engine to serve
	view      view
	followers map[signal]string // the voter of each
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
// network. If the talk had a room recently, this one takes its place. It must be closed.
func Open(address string, last progress.TalkRoom, engine Builder) (*Room, error) {
	listen, host, err := addresses(address, localNetworks)
	if err != nil {
		return nil, err
	}
	last = resumable(last)
	listener, err := listenAgain(listen, last.Port)
	if err != nil {
		return nil, err
	}
	r := newRoom(last, engine)
	r.port = listener.Addr().(*net.TCPAddr).Port
	r.url = (&url.URL{Scheme: "http", Host: net.JoinHostPort(host, strconv.Itoa(r.port)), Path: r.path()}).String()
	r.done.Go(func() { _ = r.server.Serve(listener) }) // it tries again after any temporary error
	return r, nil
}

func newRoom(last progress.TalkRoom, engine Builder) *Room {
	ctx, stop := context.WithCancel(context.Background())
	r := &Room{
		secret: last.Secret, opened: time.Now(), page: newPage(), limiter: newLimiter(), stop: stop,
		moved: make(signal, 1), counted: make(signal, 1),
		polls: restore(last.Votes), boards: map[string]*board{}, followers: map[signal]string{},
		files: map[string]func() (download, error){}, unready: ErrBuilding,
	}
	r.build = sync.OnceFunc(func() { r.done.Go(func() { r.offerEngine(compress(engine(ctx))) }) })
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
	if s.Practice.ID != "" {
		r.start(s.Practice)
	}
	r.moved.send()
	r.counted.send()
}

// Followers returns how many browsers are showing the talk.
func (r *Room) Followers() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.followers)
}

// Changed waits until a tally, a board, its countdown or the number of followers may have changed.
// However fast votes come, it returns at most five times a second.
func (r *Room) Changed(ctx context.Context) error {
	if pause(ctx, time.Second/5) {
		select {
		case <-r.counted:
		case <-r.nextSecond():
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
