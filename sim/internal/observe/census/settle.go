package census

import (
	"runtime"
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
	if c.alone() && (c.recorder == nil || c.dumpTooCostly()) {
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
		ours, running, sleeping := c.survey(all, chosen)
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

// survey picks the workflow's goroutines from a dump, and reports what the chosen ones are doing.
func (c *Census) survey(all []tracer.Goroutine, chosen func(owner) bool) (ours []tracer.Goroutine, running, sleeping bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.skipped, ours = 0, c.ours(all)
	for _, g := range ours {
		if chosen(c.owners[g.ID]) {
			running, sleeping = running || !g.Blocked(), sleeping || g.State == "sleep"
		}
	}
	return ours, running, sleeping
}
