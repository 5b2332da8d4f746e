// Package census keeps track of a workflow's goroutines, by reading the
// runtime's stack dumps.
package census

import (
	"runtime/metrics"
	"slices"
	"strings"
	"sync/atomic"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// An owner says what a goroutine belongs to: a run, a step or neither.
type owner struct {
	run  int         // tracer.NoRun unless it is a run's
	step *replay.Key // set if it executes a step, or was started by one
}

var unrelated = owner{run: tracer.NoRun}

// A Census knows which goroutines are a workflow's. A goroutine has the same
// owner as the one that started it. If that one exited before any dump showed it,
// the goroutine belongs to the workflow if its stack is in the workflow's file.
type Census struct {
	recorder *tracer.Recorder
	expected atomic.Uint64 // what the runtime's count of goroutines started would be if the run started none
	traffic  traffic

	mu       *Lock
	file     string
	run      int
	owners   map[int]owner
	roots    map[int]bool  // the first goroutine of each run
	stopped  map[int]bool  // those that an interrupt has blocked at a step
	reported map[int]place // the last event of each goroutine that has had one, and no exit
	skipped  int           // calls of Settle since the last dump
	lines    map[uintptr]site
}

// New returns a Census of the workflow in file.
func New(recorder *tracer.Recorder, file string) *Census {
	c := &Census{
		recorder: recorder, file: file, owners: map[int]owner{}, roots: map[int]bool{}, stopped: map[int]bool{},
		reported: map[int]place{}, lines: map[uintptr]site{},
	}
	c.mu = c.NewLock()
	if recorder != nil {
		for _, g := range tracer.Goroutines() {
			c.owners[g.ID] = unrelated
		}
	}
	return c
}

// GoRun begins a run by calling enter on a new goroutine.
func (c *Census) GoRun(run int, enter func(goroutine int)) {
	c.expected.Store(goroutinesStarted() + 1)
	go c.rootOf(run, enter)
}

// rootOf is the outermost frame of a run's first goroutine, and of no other.
//
//go:noinline
func (c *Census) rootOf(run int, enter func(goroutine int)) {
	id := tracer.Self().ID
	c.mu.Lock()
	c.run, c.owners[id], c.roots[id], c.reported[id] = run, owner{run: run}, true, place{}
	c.mu.Unlock()
	enter(id)
}

// GoStep calls execute on a new goroutine.
func (c *Census) GoStep(step replay.Key, execute func(goroutine int)) {
	c.expected.Add(1)
	go func() { execute(c.adopt(owner{tracer.NoRun, &step})) }()
}

// Adopt gives the calling goroutine to a run, and returns its ID.
func (c *Census) Adopt(run int) int { return c.adopt(owner{run: run}) }

func (c *Census) adopt(by owner) int {
	id := tracer.Self().ID
	c.mu.Lock()
	defer c.mu.Unlock()
	c.owners[id] = by
	return id
}

// SetStopped says whether an interrupt has blocked a goroutine at a step.
func (c *Census) SetStopped(goroutine int, stopped bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopped[goroutine] = stopped
}

// StepOf returns the step that the caller executes or was started by, or nil.
func (c *Census) StepOf(self tracer.Goroutine) *replay.Key {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range []int{self.ID, self.Parent} {
		if o, known := c.owners[id]; known {
			return o.step
		}
	}
	c.ours(tracer.Goroutines())
	return c.owners[self.ID].step
}

// ours picks the workflow's goroutines from the caller's dump. It needs c.mu.
func (c *Census) ours(all []tracer.Goroutine) []tracer.Goroutine {
	byID := make(map[int]tracer.Goroutine, len(all))
	for _, g := range all {
		byID[g.ID] = g
	}
	c.ownerOf(all[0], byID) // the caller, which must not wait for itself
	ours := all[:0]
	for _, g := range all[1:] {
		if o := c.ownerOf(g, byID); o.run != tracer.NoRun || o.step != nil && c.inWorkflow(g) {
			ours = append(ours, g)
		}
	}
	return ours
}

func (c *Census) ownerOf(g tracer.Goroutine, byID map[int]tracer.Goroutine) owner {
	if o, known := c.owners[g.ID]; known {
		return o
	}
	o, known := c.owners[g.Parent]
	parent, alive := byID[g.Parent]
	switch {
	case g.ID == mainGoroutine, servesTheProcess(g):
		o = unrelated
	case known:
	case alive:
		o = c.ownerOf(parent, byID)
	case c.inWorkflow(g):
		o = owner{run: c.run}
	default:
		o = unrelated
	}
	c.owners[g.ID] = o
	return o
}

const mainGoroutine = 1

// servesTheProcess reports whether g is one that the standard library starts for
// everyone's use and keeps: for finalizers, signals or idle connections.
func servesTheProcess(g tracer.Goroutine) bool {
	_, creator, _ := strings.Cut(g.Stack, "\ncreated by ")
	return slices.ContainsFunc([]string{"runtime", "os/signal", "net/http"},
		func(pkg string) bool { return strings.HasPrefix(creator, pkg+".") })
}

func (c *Census) inWorkflow(g tracer.Goroutine) bool { return g.Line(c.file) != 0 }

func goroutinesStarted() uint64 {
	sample := [1]metrics.Sample{{Name: "/sched/goroutines-created:goroutines"}}
	metrics.Read(sample[:])
	return sample[0].Value.Uint64()
}
