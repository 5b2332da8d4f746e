// Package cue carries a presenter's place to the notes in another terminal.
//
// Each presenter listens on a Unix socket of its own, in a folder that only this
// user can enter. A follower watches the folder and connects to the newest socket
// that answers, so either side may start, stop or be killed at any time. Messages are
// JSON Lines: a [Cue] one way and a [Request] the other.
package cue

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"reentry/tui/internal/flow/watch"
)

// A Cue is a talk's current position. Its text is not safe for a terminal.
type Cue struct {
	Talk   string `json:"talk"`
	Place  string `json:"place"`
	Prose  string `json:"prose"`  // Markdown: what the room is reading
	Notes  string `json:"notes"`  // Markdown
	Answer string `json:"answer"` // Markdown: that of a question, before the room sees it
	Tally  string `json:"tally"`  // Markdown: the room's votes on that question
	Board  string `json:"board"`  // plain text: how the room is doing on an exercise
	Next   string `json:"next"`   // Markdown; empty at the end

	Began  time.Time     `json:"began"`  // zero until the talk has started
	Length time.Duration `json:"length"` // zero if the agenda does not say
	Due    time.Duration `json:"due"`    // when this lesson should end; likewise
}

// A Request is what the notes ask of the presenter.
type Request struct {
	Turn  int       `json:"turn,omitzero"`  // 1 for the next page, -1 for the one before
	Began time.Time `json:"began,omitzero"` // sets the timer
}

// suffix ends a socket's name. It changes with the messages, so that two versions
// of the program ignore each other.
const suffix = ".v1"

// private makes dir, and closes it to other users even if it was there already.
func private(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.Chmod(dir, 0o700)
}

// longestAddress is the most that a socket's path may have on macOS and the BSDs.
// Linux and Windows allow four bytes more.
const longestAddress = 103

// reach calls open with an address for the socket at path. One that would be too
// long goes through a link, which lasts only for the call.
func reach[T any](path string, open func(network, address string) (T, error)) (opened T, err error) {
	if len(path) <= longestAddress {
		return open("unix", path)
	}
	scratch, err := os.MkdirTemp("", "reentry")
	if err != nil {
		return opened, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // it holds one link
	link := filepath.Join(scratch, "d")
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return opened, err
	}
	address := filepath.Join(link, filepath.Base(path))
	if len(address) > longestAddress {
		return opened, errors.New("REENTRY_HOME and the temporary folder both have paths too long for a socket")
	}
	return open("unix", address)
}

// receive passes on each message from a connection until that or ctx ends, and then closes it.
func receive[T any](ctx context.Context, conn net.Conn, handle func(T)) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	for in := json.NewDecoder(conn); ; {
		var message T
		if in.Decode(&message) != nil {
			return
		}
		handle(message)
	}
}

// A Server is the presenter's end.
type Server struct {
	path     string
	listener net.Listener
	requests chan Request
	stop     context.CancelFunc
	serving  sync.WaitGroup

	mu      sync.Mutex
	cue     *Cue          // nil before the first
	changed chan struct{} // closed and replaced when cue changes
}

// Serve opens a socket in dir, which must be absolute.
func Serve(dir string) (*Server, error) {
	if err := private(dir); err != nil {
		return nil, err
	}
	// A follower removes a socket that refuses it, so this one is hidden until it listens.
	name := strconv.FormatInt(time.Now().UnixNano(), 36) // so that the newest sorts last
	hidden := filepath.Join(dir, "."+name)
	listener, err := reach(hidden, net.Listen)
	if err != nil {
		return nil, err
	}
	listener.(*net.UnixListener).SetUnlinkOnClose(false)
	path := filepath.Join(dir, name+suffix)
	if err := os.Rename(hidden, path); err != nil {
		return nil, errors.Join(err, listener.Close(), os.Remove(hidden))
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{path: path, listener: listener, requests: make(chan Request), stop: stop, changed: make(chan struct{})}
	s.serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			s.serving.Go(func() { s.serve(ctx, conn) })
		}
	})
	return s, nil
}

// Publish sends a cue to every follower, including later ones. It never waits for one.
func (s *Server) Publish(c Cue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cue != nil && *s.cue == c {
		return
	}
	close(s.changed)
	s.cue, s.changed = &c, make(chan struct{})
}

// Request waits for what a follower asks.
func (s *Server) Request(ctx context.Context) (Request, error) {
	select {
	case r := <-s.requests:
		return r, nil
	case <-ctx.Done():
		return Request{}, ctx.Err()
	}
}

// Close disconnects, and removes the socket.
func (s *Server) Close() {
	_ = os.Remove(s.path) // a follower clears away what is left
	_ = s.listener.Close()
	s.stop()
	s.serving.Wait()
}

func (s *Server) serve(ctx context.Context, conn net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	s.serving.Go(func() {
		defer hangUp()
		receive(ctx, conn, func(r Request) {
			select {
			case s.requests <- r:
			case <-ctx.Done():
			}
		})
	})
	for out := json.NewEncoder(conn); ; {
		s.mu.Lock()
		cue, changed := s.cue, s.changed
		s.mu.Unlock()
		if cue != nil && out.Encode(cue) != nil {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// News is a presenter's latest cue. It is zero if no presenter is running.
type News struct {
	From string // identifies the presenter
	Cue  Cue
}

// A Follower is the notes' end.
type Follower struct {
	news      chan News // holds only the newest
	failed    chan error
	stop      context.CancelFunc
	following sync.WaitGroup
	conns     sync.Map // by News.From
}

// Follow follows the newest presenter that has a socket in dir, now or later. The path must be absolute.
func Follow(dir string) (*Follower, error) {
	if err := private(dir); err != nil {
		return nil, err
	}
	dir, err := filepath.EvalSymlinks(dir) // a watch does not go through a link
	if err != nil {
		return nil, err
	}
	watcher, err := watch.Tree(dir)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	f := &Follower{news: make(chan News, 1), failed: make(chan error, 1), stop: stop}
	f.following.Go(func() {
		defer watcher.Close() //nolint:errcheck // nothing was written
		var err error
		for err == nil {
			untilChange, changed := context.WithCancel(ctx)
			var listening sync.WaitGroup
			listening.Go(func() { f.listen(untilChange, dir) })
			err = watcher.Wait(ctx)
			changed()
			listening.Wait()
		}
		f.failed <- err
	})
	return f, nil
}

// Next waits for news. After an error, no new presenter will be found.
func (f *Follower) Next(ctx context.Context) (News, error) {
	select {
	case news := <-f.news:
		return news, nil
	case err := <-f.failed:
		return News{}, err
	case <-ctx.Done():
		return News{}, ctx.Err()
	}
}

// Ask sends a request to the presenter that some news was from. It is dropped if
// that one has gone, or is suspended and has a backlog.
func (f *Follower) Ask(from string, r Request) {
	if conn, connected := f.conns.Load(from); connected {
		_ = conn.(net.Conn).SetWriteDeadline(time.Now().Add(100 * time.Millisecond))
		_ = json.NewEncoder(conn.(net.Conn)).Encode(r)
	}
}

// Close disconnects.
func (f *Follower) Close() {
	f.stop()
	f.following.Wait()
}

// listen follows the newest presenter, and the one before when that ends. It removes the sockets of those that were killed.
func (f *Follower) listen(ctx context.Context, dir string) {
	sockets, _ := fs.Glob(os.DirFS(dir), "*"+suffix) // the pattern is valid
	for _, name := range slices.Backward(sockets) {
		conn, err := reach(filepath.Join(dir, name), net.Dial)
		if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(filepath.Join(dir, name)) // if it stays, it is only tried again
		} else if err == nil {
			f.conns.Store(name, conn)
			receive(ctx, conn, func(c Cue) { f.report(News{name, c}) })
		}
		if ctx.Err() != nil {
			return
		}
	}
	f.report(News{})
}

func (f *Follower) report(news News) {
	select {
	case <-f.news:
	default:
	}
	f.news <- news
}
