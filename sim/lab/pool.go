package lab

import (
	"context"
	"os"
	"slices"
	"sync"
)

// A Pool makes many simulations of the same programs cheap: each program is built once, and a process is
// reused where that can't change the result. It is safe for concurrent use, and must be closed after its
// sessions.
type Pool struct {
	*poolContents
	reuses bool
}

type poolContents struct {
	building sync.Mutex
	built    map[poolKey]executable

	mu   sync.Mutex
	idle []*pooledChild
	root string // holds the scratch folders of its sessions
}

type pooledChild struct {
	Child
	program Program
	leaked  int // goroutines that its jobs have left behind
}

type poolKey struct {
	program            Program
	interrupt, runtime string
}

// NewPool returns an empty pool.
func NewPool() *Pool { return &Pool{&poolContents{built: map[poolKey]executable{}}, true} }

// Fresh returns a view of the pool that shares builds but not processes, so a kill really ends a process.
// Only sessions of such a pool track goroutines and promises.
func (p *Pool) Fresh() *Pool { return &Pool{poolContents: p.poolContents} }

// Close ends the pool's processes.
func (p *Pool) Close() {
	for _, idle := range p.idle {
		idle.Close()
	}
	for _, code := range p.built {
		code.release()
	}
	if p.root != "" {
		_ = os.RemoveAll(p.root) // a file that can't be removed doesn't fail the search
	}
	p.idle, p.root = nil, ""
	clear(p.built)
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
	p, key := s.pool(), poolKey{program, interrupt, s.spec.Runtime}
	if p == nil {
		return s.lab.prepare(ctx, program, interrupt, s.spec)
	}
	p.building.Lock()
	defer p.building.Unlock()
	code, known := p.built[key]
	if !known {
		var err error
		if code, err = s.lab.prepare(ctx, program, interrupt, s.spec); err != nil {
			return executable{}, err
		}
		p.built[key] = code
	}
	code.release = func() {}
	return code, nil
}

// start returns a child that is ready for a job.
func (s *Session) start(ctx context.Context) (Child, error) {
	if spare := s.spare(); spare != nil {
		if ready := spare.take(ctx, s.code.path, s.spec.Dir); ready != nil {
			return ready, nil
		}
	}
	if s.reusesProcesses() {
		if idle := s.pool().take(s.code.Program); idle != nil {
			return idle, nil
		}
	}
	if s.code.executor != nil {
		return s.code.executor.Start()
	}
	return startProcess(s.code.path, s.spec.Dir)
}

func (p *Pool) take(program Program) *pooledChild {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.idle, func(idle *pooledChild) bool { return idle.program == program })
	if i < 0 {
		return nil
	}
	taken := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return taken
}

// keep takes back a child whose job has left some goroutines behind. They make each stack dump longer, so
// the child is ended once there are too many.
func (p *Pool) keep(child Child, program Program, left int) {
	const maxLeaked = 100
	used, reused := child.(*pooledChild)
	if !reused {
		used = &pooledChild{Child: child, program: program}
	}
	if used.leaked += left; used.leaked > maxLeaked {
		used.Close()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, used)
}
