package lab

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync"

	"reentry/sim/internal/wire"
)

// A Pool makes many simulations of the same programs cheap: each program is built once, and a process is
// reused where that can't change the result. It is safe for concurrent use, and must be closed after its
// sessions.
type Pool struct {
	*poolContents
	reuses bool
}

type poolContents struct {
	built sync.Map // see [once]

	mu   sync.Mutex
	idle map[Program][]*pooledChild // by [executable.kind]
	root string                     // holds the scratch folders of its sessions
}

type pooledChild struct {
	Child
	leaked int // goroutines that its jobs have left behind
}

type poolKey struct {
	program            Program
	interrupt, runtime string
}

// NewPool returns an empty pool.
func NewPool() *Pool {
	return &Pool{&poolContents{idle: map[Program][]*pooledChild{}}, true}
}

// Fresh returns a view of the pool that shares builds but not processes, so a kill really ends a process.
// Only sessions of such a pool track goroutines and promises.
func (p *Pool) Fresh() *Pool { return &Pool{poolContents: p.poolContents} }

// Close ends the pool's processes.
func (p *Pool) Close() {
	for _, idle := range slices.Concat(slices.Collect(maps.Values(p.idle))...) {
		idle.Close()
	}
	_ = os.RemoveAll(p.root) // a file that can't be removed doesn't fail the search
	p.root = ""
	clear(p.idle)
}

// folder returns the parent of the sessions' scratch folders. A reused Node gets its write permission only
// once, at its start.
func (p *Pool) folder() (_ string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.root == "" {
		p.root, err = os.MkdirTemp("", "reentry-verify-")
	}
	return p.root, err
}

// prepare returns the program ready to run, from the session's pool if it has one.
func (s *Session) prepare(ctx context.Context, program Program, interrupt string) (executable, error) {
	return once(s.pool(), poolKey{program, interrupt, s.spec.Runtime}, func() (executable, error) { return s.lab.prepare(ctx, program, interrupt, s.spec) })
}

// once builds something only the first time that a pool, which may be nil, is asked for it.
func once[K comparable, V any](p *Pool, key K, build func() (V, error)) (V, error) {
	if p == nil {
		return build()
	}
	stored, _ := p.built.LoadOrStore(key, sync.OnceValues(build))
	return stored.(func() (V, error))()
}

// kind is the same for programs that can share a process. Node resets itself for any program.
func (e executable) kind() Program {
	if e.runtime == Node {
		return Program{File: Node}
	}
	return e.Program
}

// start returns a child that is ready for a job.
func (s *Session) start(ctx context.Context) (Child, error) {
	if spare := s.spare(); spare != nil {
		if ready := spare.take(ctx, s.code.path, s.spec.Dir); ready != nil {
			return ready, nil
		}
	}
	if s.reusesProcesses() {
		if idle := s.pool().take(s.code.kind()); idle != nil {
			return idle, nil
		}
	}
	if s.code.executor != nil {
		return s.code.executor.Start()
	}
	return startProcess(s.code.path, s.spec.Dir)
}

func (p *Pool) take(program Program) (child *pooledChild) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if idle := p.idle[program]; len(idle) > 0 {
		child, p.idle[program] = idle[0], idle[1:]
	}
	return child
}

// keep takes back a child whose job has left some goroutines behind. They make each stack dump longer, so
// the child is ended once there are too many.
func (p *Pool) keep(child Child, program Program, left int) {
	const maxLeaked = 100
	used, reused := child.(*pooledChild)
	if !reused {
		used = &pooledChild{Child: child}
	}
	if used.leaked += left; used.leaked > maxLeaked {
		used.Close()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle[program] = append(p.idle[program], used)
}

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
	defer context.AfterFunc(ctx, c.Kill)()
	<-c.ready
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
