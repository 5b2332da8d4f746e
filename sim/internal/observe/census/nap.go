package census

import (
	"runtime"
	"slices"
	"time"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

const (
	napLook = replay.Noticeable / 5 // between dumps
	longNap = 5 * time.Second       // is told before it ends, in case a time limit comes first
	crowd   = 200                   // goroutines; past it a dump costs more than it is worth
)

// A Nap is a time in which all of a run was blocked outside any step.
type Nap struct {
	Line, Goroutine int
	Length          time.Duration
	Unfinished      bool
}

// A napWatch looks at a run that is slow to come to a step.
type napWatch struct {
	census *Census
	run    int
	tell   func(Nap)

	mu        *Lock
	timer     *time.Timer // nil once stopped
	nap       Nap
	since     time.Time
	sightings int
}

// WatchForNaps tells of each noticeable nap that the run takes until stop is called.
func (c *Census) WatchForNaps(run int, tell func(Nap)) (stop func()) {
	if c.recorder == nil || runtime.NumGoroutine() > crowd {
		return func() {}
	}
	w := &napWatch{census: c, run: run, tell: tell, mu: c.NewLock()}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(napLook, w.look)
	return w.stop
}

func (w *napWatch) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer != nil {
		w.timer.Stop()
		w.timer = nil
		w.endNap()
	}
}

// noticeable goes by sightings and not by time, which a busy machine stretches.
func (w *napWatch) noticeable() bool {
	return time.Duration(w.sightings+1)*napLook >= replay.Noticeable
}

func (w *napWatch) endNap() {
	if w.noticeable() {
		w.nap.Length = time.Since(w.since)
		w.tell(w.nap)
	}
	w.sightings = 0
}

func (w *napWatch) look() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer == nil || runtime.NumGoroutine() > crowd {
		return
	}
	began := time.Now()
	nap, sleeps := w.census.napOf(w.run)
	if nap != w.nap {
		w.endNap()
		w.nap, w.since = nap, began.Add(-napLook)
	}
	if nap.Line != 0 {
		w.sightings++
	}
	switch {
	case w.noticeable() && time.Since(w.since) > longNap:
		nap.Length, nap.Unfinished = longNap, true
		w.tell(nap)
	case w.noticeable() && !sleeps: // it may be a deadlock, which the runtime reports only once no timer is set
	default:
		w.timer.Reset(max(napLook, 20*time.Since(began))) // a dump of a deep stack is slow, and stops the world
	}
}

// napOf returns where the run is blocked if all of it is, and whether that is in a sleep.
func (c *Census) napOf(run int) (nap Nap, sleeps bool) {
	all := tracer.Goroutines()
	c.mu.Lock()
	defer c.mu.Unlock()
	ofRun := slices.DeleteFunc(c.ours(all), func(g tracer.Goroutine) bool { return c.owners[g.ID].run != run || !c.inWorkflow(g) })
	if len(ofRun) == 0 || slices.ContainsFunc(ofRun, func(g tracer.Goroutine) bool { return !g.Blocked() }) {
		return Nap{}, false
	}
	slices.SortFunc(ofRun, func(a, b tracer.Goroutine) int { return a.ID - b.ID })
	sleeper := slices.IndexFunc(ofRun, func(g tracer.Goroutine) bool { return g.State == "sleep" })
	g := ofRun[max(sleeper, 0)]
	return Nap{Line: g.Line(c.file), Goroutine: g.ID}, sleeper >= 0
}
