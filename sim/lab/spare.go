package lab

import (
	"context"
	"sync"

	"reentry/sim/internal/wire"
)

// A Spare is a process that is started ahead of the next run in Node, and has
// loaded Inngest's SDK if the last program did. It serves one run, and so is as
// fresh as any. The zero value is ready for use, and must be closed.
type Spare struct {
	mu     sync.Mutex
	held   *warming
	closed bool
}

type warming struct {
	*process
	path, dir string
	done      chan struct{} // closed once it is ready, or has ended
}

// spare returns nil unless the session can use one. A scratch folder does not outlast it.
func (s *Session) spare() *Spare {
	if s.code.runtime != Node || s.spec.Simulation != nil || s.scratch != "" {
		return nil
	}
	return s.spec.Spare
}

// refill starts a process for a program like this one, unless there is one.
func (s *Spare) refill(code executable, dir string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.held != nil {
		return
	}
	p, err := start(code.path, dir)
	if err != nil {
		return // the next run starts its own, and says why it cannot
	}
	w := &warming{p, code.path, dir, make(chan struct{})}
	s.held = w
	go func() {
		defer close(w.done)
		job := wire.Job{Warms: true, File: code.File, Source: code.Source, Path: code.Path, MaxStack: 1 << 30}
		err := job.Write(p.in)
		for last := []byte{0}; err == nil && last[0] != wire.MarkerStart; {
			_, err = p.out.Read(last)
		}
	}()
}

// take returns the process once it is ready, or nil if there is none that fits.
func (s *Spare) take(ctx context.Context, path, dir string) *process {
	w := s.remove()
	if w == nil {
		return nil
	}
	select {
	case <-w.done:
		if w.path == path && w.dir == dir && !w.hasExited() {
			return w.process
		}
	case <-ctx.Done():
	}
	w.end()
	return nil
}

func (s *Spare) remove() (w *warming) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w, s.held = s.held, nil
	return w
}

// Wait returns once no process is getting ready.
func (s *Spare) Wait() {
	s.mu.Lock()
	w := s.held
	s.mu.Unlock()
	if w != nil {
		<-w.done
	}
}

// Close ends the process, and no other is started.
func (s *Spare) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	if w := s.remove(); w != nil {
		w.end()
	}
}
