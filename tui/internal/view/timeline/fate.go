package timeline

import (
	"slices"

	"reentry/tracer"
)

// A Fate is how a run stands. It is one that is still going if Cause has no Kind.
type Fate struct {
	Cause   Occurrence // an interrupt, parked, return, crash or stop
	Parked  int        // how many of its goroutines are parked
	Exited  bool       // its goroutine or its process has ended since
	Changed int        // the index of the last event that bore on it
}

type fate struct {
	at, cause int32 // cause is never while the run is going
	kind      tracer.Kind
	parked    int
	exited    bool
}

func (f fate) when() int32 { return f.at }

func (f fate) final() bool {
	return f.kind == tracer.Return || f.kind == tracer.Crash || f.kind == tracer.Stop
}

// Fate returns how the run stands.
func (r Run) Fate() Fate {
	fates := happened(r.run.fates, r.now)
	if len(fates) == 0 {
		return Fate{Changed: -1}
	}
	f := fates[len(fates)-1]
	found := Fate{Parked: f.parked, Exited: f.exited, Changed: int(f.at)}
	if f.kind != "" {
		found.Cause = r.t.occurrence(f.cause)
	}
	return found
}

func (t *Timeline) noteFate(at int32, e *tracer.Event) {
	if len(t.runs) == 0 {
		return
	}
	r, latest := t.runOf(e), &t.runs[len(t.runs)-1]
	switch e.Kind {
	case tracer.Clock, tracer.Signal, tracer.Deploy, tracer.Cancel:
		latest.after = append(latest.after, at)
	case tracer.StepRun:
		latest.after = nil // the clock moved for a retry, within the run
	case tracer.Crash, tracer.Stop, tracer.Exit:
		if r == nil {
			r = latest
		}
		if e.Kind != tracer.Stop {
			t.depart(at)
		}
	}
	if r == nil {
		return
	}
	switch e.Kind {
	case tracer.Warning:
		r.warnings = append(r.warnings, at)
	case tracer.MemoMiss:
		if r.missedOn == nil {
			r.missedOn = map[int]int{}
		}
		r.missedOn[e.Goroutine] = e.Line
	case tracer.Parked:
		r.forked = r.forked || e.Goroutine != r.root && r.atStep(e.Goroutine, e.Line)
	}
	var current fate
	if len(r.fates) > 0 {
		current = r.fates[len(r.fates)-1]
	}
	if next, changed := r.next(current, at, e); changed {
		next.at = at
		r.fates = append(r.fates, next)
	}
}

// wakers are the events that only running code can cause.
var wakers = []tracer.Kind{tracer.MemoHit, tracer.MemoMiss, tracer.Resume}

// next returns the run's fate after an event, and whether the event bore on it.
func (r *run) next(f fate, at int32, e *tracer.Event) (fate, bool) {
	caused := fate{cause: at, kind: e.Kind, parked: r.parked}
	switch {
	case e.Kind == tracer.Crash, e.Kind == tracer.Stop:
		return caused, true
	case f.final():
		return f, false
	case e.Kind == tracer.Return:
		return caused, true
	case e.Kind == tracer.Parked:
		return caused, true
	case e.Kind == tracer.Interrupt && f.kind == tracer.Parked:
		return f, true // an iterator parks first, and is then left there
	case e.Kind == tracer.Interrupt:
		return caused, true
	case e.Kind == tracer.Exit, e.Kind == tracer.Exited && e.Goroutine == r.root:
		f.exited = true
		return f, true
	case f.kind == "":
		return f, false
	}
	return fate{}, slices.Contains(wakers, e.Kind) || e.Kind == tracer.Warning && e.Code == tracer.CodeSwallowed
}
