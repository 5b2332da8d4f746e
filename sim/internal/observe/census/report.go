package census

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// maxReported bounds the goroutines that get events. The leak warning counts them all.
const maxReported = 2000

// A place is where a goroutine waits.
type place struct {
	state string
	line  int
}

// report records how the goroutines in a dump differ from those in the last.
func (c *Census) report(ours []tracer.Goroutine) {
	if c.recorder == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	event := func(kind tracer.Kind, goroutine int) tracer.Event {
		return tracer.Event{Kind: kind, Run: c.owners[goroutine].run, Goroutine: goroutine}
	}
	gone := maps.Clone(c.reported)
	slices.SortFunc(ours, func(a, b tracer.Goroutine) int { return cmp.Or(c.owners[a.ID].run-c.owners[b.ID].run, a.ID-b.ID) })
	for _, g := range ours {
		delete(gone, g.ID)
		last, known := c.reported[g.ID]
		now := place{g.State, g.Line(c.file)}
		if now != last && g.Blocked() && (known || len(c.reported) < maxReported) {
			c.reported[g.ID] = now
			parked := event(tracer.Parked, g.ID)
			parked.State, parked.Line, parked.Stack = tracer.State(now.state), now.line, g.Stack
			c.recorder.Emit(parked)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(gone)) {
		delete(c.reported, id)
		c.recorder.Emit(event(tracer.Exited, id))
	}
}

// Finish records what the workflow left behind: it forces a collection, calls
// collected, and warns of the goroutines that are still there.
func (c *Census) Finish(collected func()) {
	if c.recorder == nil {
		return
	}
	c.report(c.awaitBlocked(func(owner) bool { return true }, never))
	c.recorder.Collect()
	collected()

	left := c.awaitBlocked(func(owner) bool { return false }, never)
	c.report(left)
	if len(left) > 0 {
		c.recorder.Emit(c.leak(left))
	}
}

// LeftoverLine waits until a run is blocked, and returns the line of a goroutine
// that it left behind, or 0.
func (c *Census) LeftoverLine(run int) (line int) {
	left := c.awaitBlocked(func(o owner) bool { return o.run == run }, never)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, g := range left {
		if c.owners[g.ID].run == run {
			line = cmp.Or(line, g.Line(c.file))
		}
	}
	return line
}

func never() bool { return false }

func (c *Census) leak(left []tracer.Goroutine) tracer.Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	var lines []int
	atSteps, inBranches := false, false
	for _, g := range left {
		if line := g.Line(c.file); line != 0 {
			lines = append(lines, line)
		}
		if c.stopped[g.ID] {
			atSteps, inBranches = true, inBranches || !c.roots[g.ID]
		}
	}
	slices.Sort(lines)
	lines = slices.Compact(lines)

	warning := tracer.Event{Kind: tracer.Warning, Run: tracer.NoRun, Code: tracer.CodeLeak, Count: len(left), Line: cmp.Or(lines...)}
	switch {
	case len(left) == 1 && len(lines) == 0:
		warning.Text = "1 goroutine is left."
	case len(left) == 1:
		warning.Text = fmt.Sprintf("1 goroutine is left, at line %d.", lines[0])
	case len(lines) == 0:
		warning.Text = fmt.Sprintf("%d goroutines are left.", len(left))
	default:
		warning.Text = fmt.Sprintf("%d goroutines are left, at %s.", len(left), ListLines(lines))
	}
	switch {
	case inBranches:
		warning.Text += " Go never collects a blocked goroutine, and parallel steps must park; give each run a process, as --db does."
	case atSteps:
		warning.Text += " Go never collects a blocked goroutine; the goexit interrupt ends each run instead."
	default:
		warning.Text += " Go never collects a goroutine; give each a way to end, and wait for it."
	}
	return warning
}

// ListLines formats the first few line numbers as a phrase, such as "lines 3 and 8".
func ListLines(lines []int) string {
	const most = 4
	var words []string
	for _, line := range lines[:min(len(lines), most)] {
		words = append(words, strconv.Itoa(line))
	}
	if len(lines) > most {
		words = append(words, fmt.Sprint(len(lines)-most, " more"))
	}
	last := len(words) - 1
	if last == 0 {
		return "line " + words[0]
	}
	return "lines " + strings.Join(words[:last], ", ") + " and " + words[last]
}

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
