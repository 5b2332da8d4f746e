package census

import (
	"runtime"
	"slices"
	"time"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

const (
	sampleInterval = replay.Noticeable / 5
	longWait       = 5 * time.Second // reported before it ends, in case a time limit comes first
	maxGoroutines  = 200             // with more, a dump costs too much
)

// A RealTimeWait is a period in which every goroutine of a run was blocked outside any step.
type RealTimeWait struct {
	Line, Goroutine int
	Length          time.Duration
	Unfinished      bool
}

// A sampler samples a run that is slow to reach a step.
type sampler struct {
	census *Census
	run    int
	report func(RealTimeWait)

	mu      *Lock
	timer   *time.Timer // nil once stopped
	wait    RealTimeWait
	since   time.Time
	samples int
}

// WatchRealTime reports each noticeable wait of the run, until stop is called.
func (c *Census) WatchRealTime(run int, report func(RealTimeWait)) (stop func()) {
	if c.recorder == nil || runtime.NumGoroutine() > maxGoroutines {
		return func() {}
	}
	w := &sampler{census: c, run: run, report: report, mu: c.NewLock()}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(sampleInterval, w.sample)
	return w.stop
}

func (w *sampler) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer != nil {
		w.timer.Stop()
		w.timer = nil
		w.endWait()
	}
}

// noticeable counts samples instead of time, which a busy machine stretches.
func (w *sampler) noticeable() bool {
	return time.Duration(w.samples+1)*sampleInterval >= replay.Noticeable
}

func (w *sampler) endWait() {
	if w.noticeable() {
		w.wait.Length = time.Since(w.since)
		w.report(w.wait)
	}
	w.samples = 0
}

func (w *sampler) sample() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer == nil || runtime.NumGoroutine() > maxGoroutines {
		return
	}
	began := time.Now()
	wait, sleeps := w.census.waitOf(w.run)
	if wait != w.wait {
		w.endWait()
		w.wait, w.since = wait, began.Add(-sampleInterval)
	}
	if wait.Line != 0 {
		w.samples++
	}
	switch {
	case w.noticeable() && time.Since(w.since) > longWait:
		wait.Length, wait.Unfinished = longWait, true
		w.report(wait)
	case w.noticeable() && !sleeps: // it may be a deadlock, which the runtime reports only once no timer is set
	default:
		w.timer.Reset(max(sampleInterval, 20*time.Since(began))) // a dump of a deep stack is slow, and stops the world
	}
}

// waitOf returns where the run is blocked if all its goroutines are, and whether that is in a sleep.
func (c *Census) waitOf(run int) (wait RealTimeWait, sleeps bool) {
	all := tracer.Goroutines()
	c.mu.Lock()
	defer c.mu.Unlock()
	ofRun := slices.DeleteFunc(c.ours(all), func(g tracer.Goroutine) bool { return c.owners[g.ID].run != run || !c.inWorkflow(g) })
	if len(ofRun) == 0 || slices.ContainsFunc(ofRun, func(g tracer.Goroutine) bool { return !g.Blocked() }) {
		return RealTimeWait{}, false
	}
	slices.SortFunc(ofRun, func(a, b tracer.Goroutine) int { return a.ID - b.ID })
	sleeper := slices.IndexFunc(ofRun, func(g tracer.Goroutine) bool { return g.State == "sleep" })
	g := ofRun[max(sleeper, 0)]
	return RealTimeWait{Line: g.Line(c.file), Goroutine: g.ID}, sleeper >= 0
}
