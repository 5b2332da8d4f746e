// Package timeline gives the state of an execution at any event of its trace, and
// explains each event in a sentence.
//
// Nothing is replayed to get a state. [New] indexes the events at which each run, step
// and goroutine changed, and a [State] searches that index. So a jump costs the same
// as a move by one event, however long the trace is.
package timeline

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"sort"
	"strings"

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
	saves    eventList // the first of each step
	executed eventList // the first attempt of each step
	misses   map[callRef]*miss
	runs     []run
	problems eventList // warnings, crashes and stops
	pending  bool      // a script ended while it still waited
	lineless eventList // the first of each series of events that have no line

	processEnds         []processEnd
	goroutines          []goroutine
	waiters             map[place]*queue
	parked              queue           // at all places together
	changedBy           map[int32]int32 // the goroutine that an event changed
	leaks               eventList
	shownAs             map[int32]tracer.Event // events that are shown differently: see ForAuthor and showTimeoutAsNull
	forAuthor           bool                   // ForAuthor made it
	forLesson           bool                   // ForLesson made it
	untaught            []string
	calls               []callRecord
	callOf              map[int]int  // the place in calls of each effect, by its event
	duplicates, ignored eventList    // of the effects
	mocked              map[Key]bool // the steps that called a mock
	timers, microtasks  queue
	measures            []Measure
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

// Recorded returns the trace as it was given to [New].
func (t *Timeline) Recorded() *tracer.Trace { return t.recorded }

// Trace returns the events that are stepped through, which exclude [tracer.Source].
func (t *Timeline) Trace() *tracer.Trace { return t.trace }

// Len returns the number of events.
func (t *Timeline) Len() int { return t.trace.Len() }

// JavaScript reports whether the trace is of JavaScript, and not of Go.
func (t *Timeline) JavaScript() bool { return t.recorded.Header.Language == "js" }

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

// A State is the execution just after one event. The text that it returns is
// the workflow's own, and is not safe for a terminal unless a comment says so.
type State struct {
	Index int          // of the event, or -1 before the first
	Event tracer.Event // has no Kind before the first

	t *Timeline
}

// An Occurrence is an event with its index.
type Occurrence struct {
	Index int
	tracer.Event
}

// Count returns how many events of a kind have happened so far.
func (s State) Count(kind tracer.Kind) int { return s.t.byKind[kind].upTo(s.Index) }

// Events lists the events of a kind so far.
func (s State) Events(kind tracer.Kind) List[Occurrence] { return s.occurrences(s.t.byKind[kind]) }

// Problems lists the warnings, crashes and stops so far.
func (s State) Problems() List[Occurrence] { return s.occurrences(s.t.problems) }

func (s State) occurrences(m eventList) List[Occurrence] {
	t := s.t
	return List[Occurrence]{m.upTo(s.Index), func(i int) Occurrence { return t.occurrence(m[i]) }}
}

func (t *Timeline) occurrence(at int32) Occurrence {
	if e, replaced := t.shownAs[at]; replaced {
		return Occurrence{int(at), e}
	}
	return Occurrence{int(at), t.trace.At(int(at))}
}

// Executed counts the steps whose function has been called, each once however
// many attempts it took.
func (s State) Executed() int { return s.t.executed.upTo(s.Index) }

// HitsAfter returns how many memo hits there had been, up to now, by the time
// that more than this many steps had been executed.
func (s State) HitsAfter(steps int) int {
	until := s.Index
	if executed := s.t.executed; steps < len(executed) {
		until = min(until, int(executed[steps]))
	}
	return s.t.byKind[tracer.MemoHit].upTo(until)
}

// A Direction is forward or backward through a trace.
type Direction int

// The directions.
const (
	Forward  Direction = 1
	Backward Direction = -1
)

// beyond returns the nearest index past an event.
func (m eventList) beyond(event int, direction Direction) (int, bool) {
	if direction == Backward {
		return m.last(event - 1)
	}
	if n := m.upTo(event); n < len(m) {
		return int(m[n]), true
	}
	return -1, false
}

// Seek returns the nearest event of a kind, after or before from.
func (t *Timeline) Seek(from int, direction Direction, kind tracer.Kind) (event int, found bool) {
	return t.byKind[kind].beyond(from, direction)
}

// Search returns the nearest event, after or before from, of a step that has
// part in its name, in any letter case.
func (t *Timeline) Search(from int, direction Direction, part string) (event int, found bool) {
	part, event = strings.ToLower(part), -1
	for i := range t.keys {
		k := &t.keys[i]
		if !strings.Contains(strings.ToLower(k.ID), part) && !strings.Contains(strings.ToLower(k.String()), part) {
			continue
		}
		for _, m := range []eventList{k.hits, k.others} {
			if at, more := m.beyond(from, direction); more && (!found || (at-event)*int(direction) < 0) {
				event, found = at, true
			}
		}
	}
	return event, found
}

// Kinds returns the kinds of event in the trace, in the order that they first occur.
func (t *Timeline) Kinds() []tracer.Kind {
	return slices.SortedFunc(maps.Keys(t.byKind), func(a, b tracer.Kind) int {
		return cmp.Compare(t.byKind[a][0], t.byKind[b][0])
	})
}

// InNode reports whether the trace was made in Node. Other JavaScript ran on goja.
func (t *Timeline) InNode() bool { return t.trace.Header.Runtime == "node" }

// Collector says in a word whose garbage collector a JavaScript trace shows. It is empty for Go.
func (t *Timeline) Collector() string {
	return either(t.JavaScript(), either(t.InNode(), "V8's", "Go's"), "")
}

// CollectorInFull also says where that collector ran. It is only for JavaScript.
func (t *Timeline) CollectorInFull() string {
	return either(t.InNode(), "V8's collector, in Node", "Go's collector, under goja")
}
