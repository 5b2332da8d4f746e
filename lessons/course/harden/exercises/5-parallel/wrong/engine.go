package engine

import (
	"fmt"
	"sync"
)

func Engine(workflow func(Step), host Host) {
	for !enter(workflow, host) {
	}
}

// enter makes one run, and reports whether
// the workflow returned.
func enter(workflow func(Step), host Host) bool {
	r := &run{host: host, seen: map[string]int{}}
	go func() {
		workflow(r.step)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.returned = true
	}()
	host.Settle()

	r.mu.Lock()
	defer r.mu.Unlock()
	for _, execute := range r.found {
		execute()
	}
	return r.returned
}

type run struct {
	host Host

	mu       sync.Mutex
	seen     map[string]int
	found    []func() // each runs a new step
	returned bool
}

func (r *run) step(id string, fn func() int) int {
	r.mu.Lock()
	r.seen[id]++
	key := fmt.Sprint(id, "#", r.seen[id])
	r.mu.Unlock()

	if saved, ok := r.host.Load(key); ok {
		return saved
	}
	r.mu.Lock()
	r.found = append(r.found, func() {
		r.host.Save(key, fn())
	})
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
