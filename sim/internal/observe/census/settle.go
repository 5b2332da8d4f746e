package census

import (
	"runtime"
	"time"

	"reentry/tracer"
)

// How long Settle waits once nothing calls the engine. Giving up loses nothing,
// as a step that turns up late is found by the next run, but a goroutine may run
// or sleep for ever.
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
	c.report(c.awaitQuiet(func(o owner) bool { return o.run == run }, lastRun))
}

// awaitQuiet returns the workflow's goroutines, once the chosen ones are still.
func (c *Census) awaitQuiet(chosen func(owner) bool, awaitSleepers func() bool) []tracer.Goroutine {
	began, looks := time.Now(), 0
	for calls, _ := c.traffic.read(); ; {
		runtime.Gosched()
		lookBegan := time.Now()
		all, calm := c.dumpIfCalm(calls)
		if !calm { // branches are still arriving at their steps
			calls, _ = c.traffic.read()
			time.Sleep(min(time.Since(began)/4, 5*time.Millisecond))
			if looks > 0 {
				began, looks = time.Now(), 0
			}
			continue
		}

		var running, sleeping bool
		c.mu.Lock()
		ours := c.ours(all)
		for _, g := range ours {
			if chosen(c.owners[g.ID]) {
				running, sleeping = running || !g.Blocked(), sleeping || g.State == "sleep"
			}
		}
		c.unlooked = 0
		c.mu.Unlock()

		if looks++; looks == 1 {
			began = lookBegan
		}
		waited := time.Since(began)
		running = running && (waited < patienceWithRunners || looks < fewestLooks && waited < 4*patienceWithRunners)
		sleeping = sleeping && waited < patienceWithSleepers && awaitSleepers()
		if !running && !sleeping {
			return ours
		}
		calls, _ = c.traffic.read()
		if looks > 2 {
			time.Sleep(max(time.Since(lookBegan), min(waited/4, 5*time.Millisecond)))
		}
	}
}

// dumpIfCalm returns a dump in which no goroutine is at a lock of the engine's,
// unless one has come to them since they were counted.
func (c *Census) dumpIfCalm(counted uint64) (all []tracer.Goroutine, calm bool) {
	if came, clear := c.traffic.read(); came != counted || !clear {
		return nil, false
	}
	all = tracer.Goroutines()
	came, _ := c.traffic.read()
	return all, came == counted
}
