package census

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"reentry/tracer"
)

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
