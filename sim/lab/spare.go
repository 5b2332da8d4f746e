package lab

import (
	"context"
	"sync"

	"reentry/sim/internal/wire"
)

// A Spare is a process that is started ahead of the next run in Node, and has loaded Inngest's
// SDK if the last program did. It serves one run, so no state carries over. The zero value is
// ready for use, and must be closed.
type Spare struct {
	mu     sync.Mutex
	held   *spareChild
	closed bool
}

type spareChild struct {
	Child
	path, dir string
	ready     chan struct{} // closed once it has warmed up, or has exited
}

// spare returns nil unless the session can use one. A spare would outlive a scratch folder.
func (s *Session) spare() *Spare {
	if s.code.runtime != Node || s.scratch != "" {
		return nil
	}
	return s.spec.Spare
}

// refill starts a process for a program like this one, unless there already is one.
func (s *Spare) refill(code executable, dir string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.held != nil {
		return
	}
	started, err := startProcess(code.path, dir)
	if err != nil {
		return // the next run starts its own, and reports the error
	}
	c := &spareChild{started, code.path, dir, make(chan struct{})}
	s.held = c
	go func() {
		defer close(c.ready)
		job := wire.Job{WarmUp: true, File: code.File, Source: code.Source, Path: code.Path, MaxStack: 1 << 30}
		err := job.Write(c)
		for last := []byte{0}; err == nil && last[0] != wire.MarkerStart; {
			_, err = c.Read(last)
		}
	}()
}

// take returns the process once it is ready, or nil if there is none for this binary and folder.
func (s *Spare) take(ctx context.Context, path, dir string) Child {
	s.mu.Lock()
	c := s.held
	s.held = nil
	s.mu.Unlock()
	if c == nil {
		return nil
	}
	select {
	case <-c.ready:
	case <-ctx.Done():
	}
	select {
	case <-c.Exited():
	default:
		if ctx.Err() == nil && c.path == path && c.dir == dir {
			return c.Child
		}
	}
	c.Close()
	return nil
}

// Wait returns once no process is warming up.
func (s *Spare) Wait() {
	s.mu.Lock()
	c := s.held
	s.mu.Unlock()
	if c != nil {
		<-c.ready
	}
}

// Close ends the process, and keeps another from being started.
func (s *Spare) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held != nil {
		s.held.Close()
	}
	s.held, s.closed = nil, true
}
