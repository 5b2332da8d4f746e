package cue

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync"
)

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
	name := rand.Text()[:8]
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
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	s.serving.Go(func() {
		defer hangUp()
		s.listen(ctx, conn)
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

func (s *Server) listen(ctx context.Context, conn net.Conn) {
	for in := json.NewDecoder(conn); ; {
		var r Request
		if in.Decode(&r) != nil {
			return
		}
		select {
		case s.requests <- r:
		case <-ctx.Done():
			return
		}
	}
}
