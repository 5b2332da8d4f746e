package timeline

import (
	"slices"

	"reentry/tracer"
)

// A Status says whether a run has stopped, and why. While it is running, Cause has no Kind.
type Status struct {
	Cause   Occurrence // an interrupt, parked, return, crash or stop
	Parked  int        // how many of its goroutines are parked
	Exited  bool       // its goroutine or its process has ended since
	Changed int        // the index of the last event that changed it
}

// A status is a [Status] as the index stores it.
type status struct {
	since
	cause  int32
	kind   tracer.Kind // of the cause
	parked int
	exited bool
}

func (f status) final() bool {
	return f.kind == tracer.Return || f.kind == tracer.Crash || f.kind == tracer.Stop
}

// Status returns the run's status at the current event.
func (r Run) Status() Status {
	f := latest(r.run.statuses, r.now)
	found := Status{Parked: f.parked, Exited: f.exited, Changed: int(f.at)}
	if f.kind != "" {
		found.Cause = r.t.occurrence(f.cause)
	}
	return found
}

func (t *Timeline) noteStatus(at int32, e *tracer.Event) {
	if len(t.runs) == 0 {
		return
	}
	r, newest := t.runOf(e), &t.runs[len(t.runs)-1]
	switch e.Kind {
	case tracer.Clock, tracer.Signal, tracer.Deploy, tracer.Cancel:
		newest.after = append(newest.after, at)
	case tracer.StepRun:
		newest.after = nil // the clock moved for a retry, within the run
	case tracer.Crash, tracer.Stop, tracer.Exit:
		if r == nil {
			r = newest
		}
		if e.Kind != tracer.Stop {
			t.endProcess(at)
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
	if next, changed := r.next(latest(r.statuses, never), at, e); changed {
		next.at = at
		r.statuses = append(r.statuses, next)
	}
}

// wakers are the events that only running code can cause.
var wakers = []tracer.Kind{tracer.MemoHit, tracer.MemoMiss, tracer.Resume}

// next returns the run's status after an event, and whether the event changed it.
func (r *run) next(f status, at int32, e *tracer.Event) (status, bool) {
	caused := status{cause: at, kind: e.Kind, parked: r.parked}
	switch {
	case e.Kind == tracer.Crash, e.Kind == tracer.Stop:
		return caused, true
	case f.final():
		return f, false
	case e.Kind == tracer.Interrupt && f.kind == tracer.Parked:
		return f, true // an iterator parks first, and is then never resumed
	case e.Kind == tracer.Interrupt, e.Kind == tracer.Return, e.Kind == tracer.Parked:
		return caused, true
	case e.Kind == tracer.Exit, e.Kind == tracer.Exited && e.Goroutine == r.root:
		f.exited = true
		return f, true
	case f.kind == "":
		return f, false
	}
	return status{}, slices.Contains(wakers, e.Kind) || e.Kind == tracer.Warning && e.Code == tracer.CodeSwallowed
}
