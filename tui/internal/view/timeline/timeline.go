// Package timeline answers how things stood at any event of a trace, and says
// in words what each event means.
//
// Nothing is replayed to get there. [New] notes once at which events each run,
// step and goroutine changed, and a [State] searches those notes, so that a jump
// costs the same as a move by one, however long the trace.
package timeline

import (
	"math"
	"slices"
	"sort"

	"reentry/tracer"
)

// A Timeline is a trace with its index. It never changes, and may be shared.
type Timeline struct {
	recorded *tracer.Trace
	trace    *tracer.Trace // without the events that are data, and not moments
	byKind   map[tracer.Kind]moments

	engine     map[string]string    // its source, by file
	imports    map[string][]edition // the program's other files
	statements []statement          // one for each line event
	framed     moments              // the events that have frames

	keys     []key
	keyIDs   map[Key]int32
	memo     []int32 // keys, in the order that they were saved
	saves    moments // when each of those was
	executed moments // the first attempt of each step
	skipped  map[callRef]bool
	runs     []run
	problems moments // warnings, crashes and stops
	pending  bool    // a script ended while it still waited
	lineless moments // the first of each stretch of events that have no line

	departures []departure
	goroutines []goroutine
	crowds     map[place][]crowd
	parked     []crowd         // at all places together
	changedBy  map[int32]int32 // the goroutine that an event bore on
	leaks      moments
	retold     map[int32]tracer.Event // see ForAuthor and stepIndexer.retellTimeout
	isOwn      bool                   // ForAuthor made it
	ledger     ledger
	queues     [2]queue
	measures   []measure
}

// never is when something happens that does not happen.
const never = math.MaxInt32

// moments are indexes of events, in rising order.
type moments []int32

// upTo counts those at or before an event.
func (m moments) upTo(event int) int {
	n, _ := slices.BinarySearch(m, int32(event+1))
	return n
}

// last returns the latest at or before an event.
func (m moments) last(event int) (int, bool) {
	if n := m.upTo(event); n > 0 {
		return int(m[n-1]), true
	}
	return -1, false
}

// A dated is a note of something that happened at an event.
type dated interface{ when() int32 }

// happened returns the notes, which are in order, from at or before an event.
func happened[T dated](notes []T, event int) []T {
	return notes[:sort.Search(len(notes), func(i int) bool { return int(notes[i].when()) > event })]
}

// New indexes a trace, which must not be appended to afterwards. A nil trace is
// an empty one.
func New(trace *tracer.Trace) *Timeline {
	if trace == nil {
		trace = &tracer.Trace{}
	}
	t := &Timeline{
		recorded: trace, trace: trace, engine: map[string]string{}, imports: map[string][]edition{},
		byKind: map[tracer.Kind]moments{}, crowds: map[place][]crowd{}, changedBy: map[int32]int32{},
		retold: map[int32]tracer.Event{},
	}
	steps, goroutines, effects := newStepIndexer(t), newGoroutineIndexer(t), newEffectIndexer(t)
	tasks, hadLine := taskIndexer{t: t, waiting: map[int]taskRef{}}, true
	scopes := scopeIndexer{t, map[strand]int32{}}
	t.takeSources()
	for i, e := range t.trace.All() {
		at := int32(i)
		if e.Inside != nil && len(e.Inside.Frames) > 0 {
			t.framed = append(t.framed, at)
		}
		t.byKind[e.Kind] = append(t.byKind[e.Kind], at)
		if hadLine && e.Line <= 0 {
			t.lineless = append(t.lineless, at)
		}
		hadLine = e.Line > 0
		switch e.Kind {
		case tracer.Enter:
			t.runs = append(t.runs, run{number: e.Run, entered: at, root: e.Goroutine, process: e.Process, function: e.Function, gone: never})
		case tracer.Warning, tracer.Crash, tracer.Stop:
			t.problems = append(t.problems, at)
			t.pending = t.pending || e.Code == tracer.CodePending
		case tracer.Print:
			t.measure(at, e.Text)
		}
		scopes.note(&e)
		steps.note(at, &e)
		goroutines.note(at, &e)
		tasks.note(at, &e)
		effects.note(at, &e)
		t.noteFate(at, &e)
	}
	steps.finish()
	tasks.finish()
	return t
}

// without returns a copy of a trace that lacks some events, and does not count them.
func without(trace *tracer.Trace, drop func(tracer.Event) bool) *tracer.Trace {
	ended := trace.Summary
	kept := &tracer.Trace{Header: trace.Header, Summary: tracer.Summary{Outcome: ended.Outcome, Cause: ended.Cause, Result: ended.Result}}
	for _, e := range trace.All() {
		if !drop(e) {
			kept.Append(e)
		}
	}
	return kept
}

// Recorded returns the trace as it was given to [New].
func (t *Timeline) Recorded() *tracer.Trace { return t.recorded }

// Trace returns the events that are stepped through, which are all but those of [tracer.Source].
func (t *Timeline) Trace() *tracer.Trace { return t.trace }

// Len returns the number of events.
func (t *Timeline) Len() int { return t.trace.Len() }

// JavaScript reports whether the trace is of JavaScript, and not of Go.
func (t *Timeline) JavaScript() bool { return t.trace.Header.Language == "js" }

// At returns the state just after an event, or the nearest one that there is.
// Event -1 is the start, before anything has happened.
func (t *Timeline) At(event int) State {
	s := State{t: t, Index: max(min(event, t.Len()-1), -1), Event: tracer.Event{Run: tracer.NoRun}}
	if s.Index >= 0 {
		s.Event = t.occurrence(int32(s.Index)).Event
	}
	return s
}

// End returns the state after the last event.
func (t *Timeline) End() State { return t.At(t.Len() - 1) }

// A List makes its items on demand, so that a pane pays only for those it shows.
type List[T any] struct {
	length int
	item   func(int) T
}

// Len returns the number of items.
func (l List[T]) Len() int { return l.length }

// At returns item i, counting from 0.
func (l List[T]) At(i int) T { return l.item(i) }
