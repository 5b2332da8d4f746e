// Package timeline gives the state of an execution at any event of its trace, and
// explains each event in a sentence.
//
// Nothing is replayed to get a state. [New] indexes the events at which each run, step
// and goroutine changed, and a [State] searches that index. So a jump costs the same
// as a move by one event, however long the trace is.
package timeline

import (
	"iter"
	"math"
	"slices"
	"sort"

	"reentry/tracer"
)

// A Timeline is a trace with its index. It never changes, and may be shared.
type Timeline struct {
	recorded *tracer.Trace
	trace    *tracer.Trace // what is stepped through: see prepare
	byKind   map[tracer.Kind]eventList

	engine     map[string]string        // its source, by file
	imports    map[string][]fileVersion // the program's other files
	statements []statement              // one for each line event
	framed     eventList                // the events that have frames

	keys     []key
	keyIDs   map[Key]int32
	memo     []int32   // keys, in the order that they were saved
	saves    eventList // when each of those was
	executed eventList // the first attempt of each step
	skipped  map[callRef]bool
	runs     []run
	problems eventList // warnings, crashes and stops
	pending  bool      // a script ended while it still waited
	lineless eventList // the first of each series of events that have no line

	processEnds []processEnd
	goroutines  []goroutine
	waiters     map[place][]waiters
	parked      []waiters       // at all places together
	changedBy   map[int32]int32 // the goroutine that an event changed
	leaks       eventList
	shownAs     map[int32]tracer.Event // events that are shown differently: see ForAuthor and showTimeoutAsNull
	forAuthor   bool                   // ForAuthor made it
	forLesson   bool                   // ForLesson made it
	untaught    []string
	ledger      ledger
	queues      [2]queue
	measures    []measure
}

// never is the index of an event that does not happen.
const never = math.MaxInt32

// An eventList is indexes of events, in increasing order.
type eventList []int32

// upTo counts those at or before an event.
func (m eventList) upTo(event int) int {
	n, _ := slices.BinarySearch(m, int32(event+1))
	return n
}

// last returns the latest at or before an event.
func (m eventList) last(event int) (int, bool) {
	if n := m.upTo(event); n > 0 {
		return int(m[n-1]), true
	}
	return -1, false
}

// since is embedded in a record that is true from one event on.
type since struct{ at int32 }

func (s since) start() int32 { return s.at }

type record interface{ start() int32 }

// happened returns the records, which are in order, from at or before an event.
func happened[T record](records []T, event int) []T {
	return records[:sort.Search(len(records), func(i int) bool { return int(records[i].start()) > event })]
}

// latest returns the last of those, or the zero record.
func latest[T record](records []T, event int) (last T) {
	if records = happened(records, event); len(records) > 0 {
		return records[len(records)-1]
	}
	return last
}

// New indexes a trace, which must not be appended to afterwards. A nil trace is
// an empty one.
func New(trace *tracer.Trace) *Timeline {
	if trace == nil {
		trace = &tracer.Trace{}
	}
	t := &Timeline{
		recorded: trace, trace: trace, engine: map[string]string{}, imports: map[string][]fileVersion{},
		byKind: map[tracer.Kind]eventList{}, waiters: map[place][]waiters{}, changedBy: map[int32]int32{},
		shownAs: map[int32]tracer.Event{}, keyIDs: map[Key]int32{},
	}
	steps, goroutines, effects := newStepIndexer(t), goroutineIndexer{t, map[handle]int32{}}, newEffectIndexer(t)
	tasks, hadLine := taskIndexer{t: t, waiting: map[int]taskRef{}}, true
	scopes := scopeIndexer{t, map[thread]int32{}}
	t.prepare()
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
		t.noteStatus(at, &e)
	}
	steps.finish()
	return t
}

// Recorded returns the trace as it was given to [New].
func (t *Timeline) Recorded() *tracer.Trace { return t.recorded }

// Trace returns the events that are stepped through, which exclude [tracer.Source].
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

// All yields every item.
func (l List[T]) All() iter.Seq[T] { return l.Range(0, l.length) }

// Last yields the last n items, or all if there are fewer.
func (l List[T]) Last(n int) iter.Seq[T] { return l.Range(l.length-n, l.length) }

// Range yields the items from one index up to another, as far as they exist.
func (l List[T]) Range(from, to int) iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := max(from, 0); i < min(to, l.length) && yield(l.item(i)); i++ {
		}
	}
}
