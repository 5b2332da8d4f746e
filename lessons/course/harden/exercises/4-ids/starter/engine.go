package engine

import "sync"

func Engine(workflow func(Step), host Host) {
	for !enter(workflow, host) {
	}
}

// enter makes one run, and reports whether
// the workflow returned.
func enter(workflow func(Step), host Host) bool {
	// TODO: step may get the same ID twice.
	r := &run{host: host}
	go func() {
		workflow(r.step)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.returned = true
	}()
	host.Settle()

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.found != nil {
		r.found()
	}
	return r.returned
}

type run struct {
	host Host

	mu       sync.Mutex
	found    func() // runs the new step
	returned bool
}

func (r *run) step(id string, fn func() int) int {
	// TODO: the same ID may be used twice.
	if saved, ok := r.host.Load(id); ok {
		return saved
	}
	r.mu.Lock()
	r.found = func() { r.host.Save(id, fn()) }
	r.mu.Unlock()
	select {}
}

// The trial calls Engine with these.
type Step = func(id string, fn func() int) int

type Host = interface {
	Load(key string) (value int, found bool)
	Save(key string, value int)
	// Settle returns when every other
	// goroutine is blocked or has ended.
	Settle()
}
