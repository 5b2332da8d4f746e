package census

import (
	"runtime"
	"slices"
	"time"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

const (
	sampleInterval    = replay.Noticeable / 5
	noticeableSamples = 4               // samples are counted instead of time, which a busy machine stretches
	longWait          = 5 * time.Second // reported before it ends, in case a time limit comes first
	maxGoroutines     = 200             // with more, a dump costs too much
)

// WatchRealTime warns of each noticeable period in which all of the run's goroutines are blocked outside
// any step, until stop is called. Both must be called with mu, which guards the engine.
func (c *Census) WatchRealTime(run int, mu *Lock, engine *replay.Engine) (stop func()) {
	if c.recorder == nil || runtime.NumGoroutine() > maxGoroutines {
		return func() {}
	}
	var (
		timer   *time.Timer // nil once stopped
		at      replay.Call // where the run is blocked
		since   time.Time
		samples int
	)
	endWait := func() {
		if samples >= noticeableSamples {
			engine.WarnRealTime(&at, "about "+time.Since(since).Round(50*time.Millisecond).String(), "sim.Sleep")
		}
		samples = 0
	}
	timer = time.AfterFunc(sampleInterval, func() {
		if runtime.NumGoroutine() > maxGoroutines {
			return
		}
		began := time.Now()
		line, blocked := c.waitOf(run) // before taking the lock, or the run could be seen waiting for it
		cost := time.Since(began)
		mu.Lock()
		defer mu.Unlock()
		if timer == nil {
			return
		}
		if line != at.Line || blocked.ID != at.Goroutine {
			endWait()
			at, since = replay.Call{Run: run, Line: line, Goroutine: blocked.ID}, began.Add(-sampleInterval)
		}
		if line != 0 {
			samples++
		}
		switch noticeable := samples >= noticeableSamples; {
		case noticeable && time.Since(since) > longWait:
			engine.WarnRealTime(&at, "more than "+longWait.String(), "sim.Sleep")
		case noticeable && blocked.State != "sleep": // it may be a deadlock, which the runtime reports only once no timer is set
		default:
			timer.Reset(max(sampleInterval, 20*cost)) // a dump of a deep stack is slow, and stops the world
		}
	})
	return func() {
		if timer != nil {
			timer.Stop()
			timer = nil
			endWait()
		}
	}
}

// waitOf returns where the run is blocked, if all its goroutines are. It prefers one that sleeps.
func (c *Census) waitOf(run int) (line int, blocked tracer.Goroutine) {
	all := tracer.Goroutines()
	c.mu.Lock()
	defer c.mu.Unlock()
	ofRun := slices.DeleteFunc(c.ours(all), func(g tracer.Goroutine) bool { return c.owners[g.ID].run != run || !c.inWorkflow(g) })
	if len(ofRun) == 0 || slices.ContainsFunc(ofRun, func(g tracer.Goroutine) bool { return !g.Blocked() }) {
		return 0, tracer.Goroutine{}
	}
	slices.SortFunc(ofRun, func(a, b tracer.Goroutine) int { return a.ID - b.ID })
	blocked = ofRun[max(slices.IndexFunc(ofRun, func(g tracer.Goroutine) bool { return g.State == "sleep" }), 0)]
	return blocked.Line(c.file), blocked
}
