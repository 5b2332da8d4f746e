package census

import (
	"runtime"
	"strings"
	"time"

	"reentry/tracer"
)

// How long Settle waits. Giving up loses nothing, as a step that turns up late
// is found by the next run, but a goroutine may run or sleep for ever.
const (
	patienceWithRunners  = 500 * time.Millisecond
	patienceWithSleepers = time.Second
	fewestLooks          = 50 // on a busy machine, time passes without anything getting a turn
)

// Settle waits until every goroutine of the run is blocked or gone, and records
// what became of each. While lastRun is true it also waits for those that sleep.
func (c *Census) Settle(run int, lastRun func() bool) {
	if c.alone() && (c.recorder == nil || c.crowded()) {
		return
	}
	c.report(c.awaitQuiet(func(o owner) bool { return o == owner(run) }, lastRun))
}

// awaitQuiet returns the workflow's goroutines, once the chosen ones are still.
func (c *Census) awaitQuiet(chosen func(owner) bool, awaitSleepers func() bool) []tracer.Goroutine {
	began := time.Now()
	for looks := 1; ; looks++ {
		runtime.Gosched()
		var running, sleeping bool
		lookBegan := time.Now()
		c.mu.Lock()
		ours := c.look()
		for _, g := range ours {
			if chosen(c.owners[g.ID]) {
				running = running || !still(g)
				sleeping = sleeping || g.State == "sleep"
			}
		}
		c.mu.Unlock()

		waited := time.Since(began)
		running = running && (waited < patienceWithRunners || looks < fewestLooks && waited < 4*patienceWithRunners)
		sleeping = sleeping && waited < patienceWithSleepers && awaitSleepers()
		if !running && !sleeping {
			return ours
		}
		if looks > 2 {
			time.Sleep(max(time.Since(lookBegan), min(waited/4, 5*time.Millisecond)))
		}
	}
}

// still reports whether g is blocked, other than on a lock of the engine's own.
func still(g tracer.Goroutine) bool {
	if g.State != "sync.Mutex.Lock" {
		return g.Blocked()
	}
	_, callers, _ := strings.Cut(g.Stack, "\nsync.(*Mutex).Lock(")
	lines := strings.SplitN(callers, "\n", 5) // its arguments, its place, and its caller's name and place
	if len(lines) < 4 || strings.Contains(lines[3], "_test.go:") {
		return true
	}
	for _, engine := range []string{"reentry/sim.", "reentry/sim/internal/census.", "reentry/sim/internal/child.", "reentry/tracer."} {
		if strings.HasPrefix(lines[2], engine) {
			return false
		}
	}
	return true
}
