package async

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// Hints are what the source says about code that a run has not reached. Lines are
// those of the entry file.
type Hints struct {
	WorkflowLine int
	StepInTimer  map[int]int // maps the line of a setTimeout to the line of the step in its callback
	RacesByHand  bool        // the program settles its own promise from others, as Promise.race does
}

// An Await is one await in the source.
type Await struct {
	Line     int    // 0 in an imported file
	Main     string // the enclosing function's name for messages, if top-level code calls it without await
	NextStep int    // the line of the next step in its function, or 0
}

// An Observation is what a host sees of the current run, outside its steps' functions.
type Observation struct {
	Unheard   []*Step   // steps whose promise has no await and no callback
	Unyielded []*Step   // a generator made them, and has not yielded them
	Contests  []Contest // the calls that have settled
	Timers    []Timer   // the timers that keep the program alive, the oldest first
	Suspended []Await   // in source order; a host may leave out those with no NextStep
	Uncaught  bool      // a promise holds the interrupt, and has no handler
}

// A Contest is a call of Promise.race, any or all. Each of these can settle before
// all of its inputs do, so leaving the other inputs unawaited is not a mistake.
type Contest struct {
	Steps     []*Step // the inputs that are steps
	HasBranch bool    // another input may be pending, and its steps cannot be identified
	LastTimer int     // the inputs' timers have this ID or a lower one
}

// A Timer is a pending setTimeout, setInterval or setImmediate.
type Timer struct {
	ID, Line int
	Repeats  bool
}

// awaitsTimer reports whether a pending timer may still lead to another step. It ignores
// intervals, which never end, and timers that have already lost a race.
func (o Observation) awaitsTimer() bool {
	lastLost := 0
	for _, c := range o.Contests {
		if c.HasBranch {
			lastLost = c.LastTimer
		}
	}
	return slices.ContainsFunc(o.Timers, func(t Timer) bool { return !t.Repeats && t.ID > lastLost })
}

// warnOfUnawaited checks a run as it returns. When in doubt, it gives no warning.
func (r *Run) warnOfUnawaited() {
	if r.result.Threw || r.over || r.thrownAt != nil {
		return
	}
	o, remedies, mayHaveLost := r.Host.Observe(), map[*Step]string{}, r.Hints.RacesByHand
	for _, c := range o.Contests {
		mayHaveLost = mayHaveLost || c.HasBranch
		for _, s := range c.Steps {
			delete(r.open, s)
		}
	}
	advise := func(steps []*Step, remedy string) {
		for _, s := range steps {
			remedies[s] = remedy
		}
	}
	if !mayHaveLost {
		advise(slices.Collect(maps.Keys(r.open)), replay.AwaitTheCaller)
	}
	advise(o.Unheard, replay.AwaitIt)
	advise(o.Unyielded, replay.NeverYielded)
	for _, s := range slices.SortedFunc(maps.Keys(remedies), func(a, b *Step) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Key.ID, b.Key.ID), a.Key.Repeat-b.Key.Repeat)
	}) {
		r.WarnUnawaited(&s.Call, remedies[s])
	}
	if line := r.stepBehindTimer(o); line != 0 && !mayHaveLost {
		r.Warn(&replay.Call{Run: r.Number, Line: line}, tracer.CodeUnawaitedStep, fmt.Sprintf(
			"The workflow ended before a timer fired, so the step on line %d never runs. %s", line, replay.AwaitTheCaller))
	}
}

// stepBehindTimer returns the line of a step that a pending timer would have led to, or 0.
func (r *Run) stepBehindTimer(o Observation) (line int) {
	if len(o.Timers) == 0 {
		return 0
	}
	for _, t := range o.Timers {
		line = cmp.Or(line, r.Hints.StepInTimer[t.Line])
	}
	for _, await := range o.Suspended {
		line = cmp.Or(line, await.NextStep)
	}
	return line
}

// Unhandled notes that a step's error has become an unhandled rejection.
func (r *Run) Unhandled(s *Step) {
	r.WarnUnawaited(&s.Call, "It failed, and nothing handled the error. "+replay.AwaitTheCaller)
}

// TimerFires notes that a timer is about to fire, and that the program waited for it in real time.
// own is the number of the run's timers outside any step, or 0 if this timer is not one of those.
func (r *Run) TimerFires(own int, wait time.Duration, at Place) {
	r.unordered = r.unordered || own > 1 || own == 1 && (r.batch != nil || len(r.waits) > 0)
	if r.over || r.batch != nil || r.result != nil || len(r.missed)+len(r.ready) > 0 {
		return // the workflow was not waiting for it
	}
	if r.timeLost += wait; r.timeLost >= replay.Noticeable {
		r.WarnRealTime(&replay.Call{Run: r.Number, File: at.File, Line: at.Line}, r.timeLost.Round(time.Millisecond).String(), "step.sleep")
		r.timeLost = 0
	}
}

// AwaitsOutside notes that the program waits for something other than a timer of
// the run, such as a socket. Outside a step, that decides the order of later steps.
func (r *Run) AwaitsOutside() { r.unordered = r.unordered || r.batch == nil }

// WarnOfPending warns about main functions that were still suspended when a script ended. Any
// other function may have been left suspended on purpose: by a race, or by a driver that parks it.
func WarnOfPending(suspended []Await, emit func(tracer.Event)) {
	for _, await := range suspended {
		if await.Main == "" {
			continue
		}
		where := "an imported file"
		if await.Line != 0 {
			where = fmt.Sprint("line ", await.Line)
		}
		emit(tracer.Event{Kind: tracer.Warning, Code: tracer.CodePending, Line: await.Line, Text: fmt.Sprintf(
			"%s is still waiting at %s, for a promise that nothing will settle. "+
				"A pending promise doesn't keep a program alive, so the rest of the function never runs.", await.Main, where)})
	}
}
