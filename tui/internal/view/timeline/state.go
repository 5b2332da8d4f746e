package timeline

import "reentry/tracer"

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
