package timeline

import (
	"cmp"
	"fmt"
	"sort"
	"strings"

	"reentry/tracer"
)

type run struct {
	Number   int
	Process  int    // 0 unless it had a process of its own
	Function string // the invoked or onFailure function that it enters; empty for the workflow
	Entered  int    // the index of its first event

	root int   // the goroutine that entered the workflow
	gone int32 // when its process ended, or never

	calls     []call
	misses    []*miss
	finalized eventList
	stages    []stage // nil if each call is a stage of its own
	branches  int     // the most calls in a stage

	missedOn map[int]int // for each goroutine, the line of its latest miss
	forked   bool        // one other than the root was seen parked there

	statuses []Status
	warnings eventList
	after    eventList // what the outside world did before the next run
}

// A stage is one step of a run, or several in parallel.
type stage struct {
	since       // when its first call was made
	first int32 // that call's index in the run
	calls []int32
}

// runOf returns the run of an event, or nil if that has not begun.
func (t *Timeline) runOf(e *tracer.Event) *run {
	if e.Run < 0 || e.Run >= len(t.runs) {
		return nil
	}
	return &t.runs[e.Run]
}

// A Run is one entry into the workflow, up to the current event.
type Run struct {
	*run
	t   *Timeline
	now int
}

// Runs lists the runs that have begun.
func (s State) Runs() List[Run] {
	return List[Run]{s.Count(tracer.Enter), func(i int) Run { return Run{&s.t.runs[i], s.t, s.Index} }}
}

// Name returns safe text such as "run 3" or, in another function, "run 3 of send-mail".
func (r Run) Name() string {
	if r.Function == "" {
		return fmt.Sprint("run ", r.Number)
	}
	return fmt.Sprintf("run %d of %s", r.Number, Excerpt(r.Function, valueWidth))
}

// A Call is one time that a run asked for a step.
type Call struct {
	Key    Key
	Asked  int         // the index of its hit or miss
	Latest int         // the index of its latest event
	Status tracer.Kind // the kind of that event; empty for a branch that has not asked yet

	Attempts  int
	Skipped   bool // the run has continued without it, as it does for the loser of a race
	Finalized bool // its promise is
	Promised  int  // the index of the event that made or finalized its promise
}

// Promises returns how many the run has made, one for each call, and how many
// of them have been finalized.
func (r Run) Promises() (made, finalized int) {
	return len(happened(r.calls, r.now)), r.finalized.upTo(r.now)
}

// Stages returns how many stages the run has reached. A stage is one call, or
// several in parallel.
func (r Run) Stages() int {
	if r.stages == nil {
		return len(happened(r.calls, r.now))
	}
	return len(happened(r.stages, r.now))
}

// Branches returns the most calls that any stage of the run has, now or later.
func (r Run) Branches() int { return max(r.branches, 1) }

// Width returns how many calls a stage has, now or later.
func (r Run) Width(stage int) int {
	if r.stages == nil {
		return 1
	}
	return len(r.stages[stage].calls)
}

// Call returns one branch of a stage.
func (r Run) Call(stage, branch int) Call {
	if r.stages == nil {
		return r.Nth(stage)
	}
	return r.Nth(int(r.stages[stage].calls[branch]))
}

// Nth returns a call by its place in the run.
func (r Run) Nth(place int) Call {
	c := r.calls[place]
	found := Call{Key: r.t.keys[c.key].Key, Asked: int(c.at), Latest: int(c.at), Finalized: int(c.finalized) <= r.now}
	found.Promised = int(either(found.Finalized, c.finalized, c.at))
	if at := strings.LastIndex(found.Key.ID, "::"); r.Function != "" && at >= 0 {
		found.Key.ID = found.Key.ID[at+len("::"):] // as its own function writes it, without the steps that invoked that
	}
	if found.Asked > r.now {
		return found
	}
	found.Status = tracer.MemoHit
	if i := r.missesBefore(place); i < len(r.misses) && int(r.misses[i].call) == place {
		m := r.misses[i]
		found.Latest, _ = m.progress.last(r.now)
		found.Status, found.Attempts, found.Skipped = r.t.trace.At(found.Latest).Kind, m.attempts.upTo(r.now), int(m.skipped) <= r.now
	}
	return found
}

func (r Run) missesBefore(place int) int {
	return sort.Search(len(r.misses), func(i int) bool { return int(r.misses[i].call) >= place })
}

// Tally counts the hits and misses from the start of one stage to the start of another.
func (r Run) Tally(from, to int) (hits, misses int) {
	first, last := r.callsBefore(from), r.callsBefore(to)
	misses = r.missesBefore(last) - r.missesBefore(first)
	return last - first - misses, misses
}

func (r Run) callsBefore(stage int) int {
	switch {
	case stage >= r.Stages():
		return len(happened(r.calls, r.now))
	case r.stages == nil:
		return stage
	}
	return int(r.stages[stage].first)
}

// Warning returns the run's latest warning.
func (r Run) Warning() (Occurrence, bool) {
	at, warned := r.warnings.last(r.now)
	if !warned {
		return Occurrence{}, false
	}
	return r.t.occurrence(int32(at)), true
}

// Afterwards lists the deploys, signals, cancels and moves of the clock that came after
// the run and before the next.
func (r Run) Afterwards() List[Occurrence] {
	return State{t: r.t, Index: r.now}.occurrences(r.after)
}

// Promises counts those made so far: one for each time that a step was asked for.
func (s State) Promises() int { return s.Count(tracer.MemoHit) + s.Count(tracer.MemoMiss) }

// PromisesGone counts those whose process ended before a collection could finalize them.
func (s State) PromisesGone() int { return latest(s.t.processEnds, s.Index).promises }

type processEnd struct {
	since
	promises int // the total for this process and all before it
}

// endProcess notes that the process of the latest runs has ended.
func (x *indexer) endProcess(at int32) {
	gone := latest(x.processEnds, never).promises
	for i := len(x.runs) - 1; i >= 0 && x.runs[i].gone == never; i-- {
		r := &x.runs[i]
		r.gone, gone = at, gone+max(len(r.calls)-len(r.finalized), 0)
	}
	x.processEnds = append(x.processEnds, processEnd{since{at}, gone})
}

// ProcessGone reports whether the run's process has ended.
func (r Run) ProcessGone() bool { return int(r.gone) <= r.now }

// A Status says whether a run has stopped, and why. While it is running, Cause has no Kind.
type Status struct {
	Cause   Occurrence // an interrupt, parked, return, crash or stop
	Parked  int        // how many of its goroutines are parked
	Exited  bool       // its goroutine or its process has ended since
	Changed int        // the index of the last event that changed it
}

func (s Status) start() int32 { return int32(s.Changed) }

// Status returns the run's status at the current event.
func (r Run) Status() Status { return latest(r.statuses, r.now) }

func (x *indexer) noteStatus(at int32, e *tracer.Event) {
	if len(x.runs) == 0 {
		return
	}
	r, newest := x.runOf(e), &x.runs[len(x.runs)-1]
	switch e.Kind {
	case tracer.Clock, tracer.Signal, tracer.Deploy, tracer.Cancel:
		newest.after = append(newest.after, at)
	case tracer.StepRun:
		newest.after = nil // the clock moved for a retry, within the run
	case tracer.Crash, tracer.Stop, tracer.Exit:
		if r = cmp.Or(r, newest); e.Kind != tracer.Stop {
			x.endProcess(at)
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
	if next, changed := x.nextStatus(r, latest(r.statuses, never), at, e); changed {
		next.Changed = int(at)
		r.statuses = append(r.statuses, next)
	}
}

// nextStatus returns a run's status after an event, and whether the event changed it.
func (x *indexer) nextStatus(r *run, before Status, at int32, e *tracer.Event) (Status, bool) {
	switch kind, cause := e.Kind, before.Cause.Kind; {
	case kind == tracer.Crash, kind == tracer.Stop:
	case cause == tracer.Return, cause == tracer.Crash, cause == tracer.Stop:
		return before, false
	case kind == tracer.Interrupt && cause == tracer.Parked:
		return before, true // an iterator parks first, and is then never resumed
	case kind == tracer.Exit, kind == tracer.Exited && e.Goroutine == r.root:
		before.Exited = true
		return before, true
	case kind != tracer.Interrupt && kind != tracer.Return && kind != tracer.Parked:
		running := kind == tracer.MemoHit || kind == tracer.MemoMiss || kind == tracer.Resume || kind == tracer.Warning && e.Code == tracer.CodeSwallowed
		return Status{}, running && cause != ""
	}
	return Status{Cause: Occurrence{int(at), *e}, Parked: x.parkedIn[e.Run]}, true
}
