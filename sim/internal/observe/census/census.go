// Package census keeps track of a workflow's goroutines, by reading the
// runtime's stack dumps.
package census

import (
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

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

// A goroutine may compute or sleep forever, so Settle has to give up eventually.
// The limits count only the pauses that Settle asks for between dumps, and never
// the clock, so a busy machine gives the workflow as many turns as an idle one.
const (
	maxWaitForRunning  = 500 * time.Millisecond
	maxWaitForSleeping = time.Second
	dumpCost           = 10 * time.Microsecond // roughly, for each goroutine
)

// Settle waits until the runtime reports that every goroutine of the run is blocked
// or gone, and records their states. While lastRun is true, it also waits for sleeping ones.
func (c *Census) Settle(run int, lastRun func() bool) {
	alone := goroutinesStarted() == c.expected.Load() // a run that has started no goroutine needs no dump
	if alone && (c.recorder == nil || c.dumpTooCostly()) {
		return
	}
	c.report(c.awaitBlocked(func(o owner) bool { return o.run == run }, lastRun))
}

// awaitBlocked returns the workflow's goroutines, once the chosen ones are blocked.
func (c *Census) awaitBlocked(chosen func(owner) bool, awaitSleepers func() bool) []tracer.Goroutine {
	var waited, pause time.Duration
	for dumps := 1; ; dumps++ {
		all, sawCalls := c.quietDump(pause)
		if waited += pause; sawCalls { // the run is making progress
			waited = 0
		}
		c.mu.Lock()
		ours, running, sleeping := c.ours(all), false, false
		for _, g := range ours {
			if chosen(c.owners[g.ID]) {
				running, sleeping = running || !g.Blocked(), sleeping || g.State == "sleep"
			}
		}
		c.skipped = 0
		c.mu.Unlock()
		running = running && waited < maxWaitForRunning
		sleeping = sleeping && waited < maxWaitForSleeping && awaitSleepers()
		if !running && !sleeping {
			return ours
		}
		if dumps > 2 { // yielding the processor is usually enough
			pause = max(backoff(waited, 20*time.Millisecond), time.Duration(len(all))*dumpCost)
		}
	}
}

func backoff(waited, limit time.Duration) time.Duration {
	return min(max(waited/2, 20*time.Microsecond), limit)
}

// quietDump pauses, and then dumps every goroutine. If any of them used one of the
// engine's locks meanwhile, the dump could show it as blocked, so it tries again.
func (c *Census) quietDump(pause time.Duration) (all []tracer.Goroutine, sawCalls bool) {
	for waited := time.Duration(0); ; waited += pause {
		before := c.traffic.entered.Load()
		time.Sleep(pause)
		runtime.Gosched()
		if c.traffic.idleSince(before) {
			if all = tracer.Goroutines(); c.traffic.idleSince(before) {
				return all, sawCalls
			}
		}
		pause, sawCalls = backoff(waited, 5*time.Millisecond), true
	}
}

// A Lock is one of the engine's mutexes. A dump shows a goroutine that waits for
// one as blocked although it is about to continue, so their users are counted.
type Lock struct {
	mu      sync.Mutex
	traffic *traffic
}

// traffic counts the calls of Lock and Unlock on all of the engine's locks.
type traffic struct{ entered, left atomic.Uint64 }

// NewLock returns a lock that [Census.Settle] doesn't mistake for a blocked goroutine.
func (c *Census) NewLock() *Lock { return &Lock{traffic: &c.traffic} }

// Lock implements [sync.Locker].
func (l *Lock) Lock() {
	l.traffic.entered.Add(1)
	l.mu.Lock()
}

// Unlock implements [sync.Locker].
func (l *Lock) Unlock() {
	l.mu.Unlock()
	l.traffic.left.Add(1)
}

// idleSince reports whether nobody is using a lock, and nobody has since entered was read.
func (t *traffic) idleSince(entered uint64) bool {
	return t.left.Load() == entered && t.entered.Load() == entered
}

// dumpTooCostly reports whether a dump now would cost too much. Parking makes each
// dump longer than the last, so dumps become rarer to match.
func (c *Census) dumpTooCostly() bool {
	const few, goroutinesPerSkip = 64, 8
	c.mu.Lock()
	defer c.mu.Unlock()
	c.skipped++
	return runtime.NumGoroutine() > max(few, c.skipped*goroutinesPerSkip)
}
