package verify

import (
	"slices"

	"reentry/tracer"
)

// A Mark says how an event compares with the other trace of a [Showing].
type Mark struct {
	ID      int  // equal for two events that should be shown side by side; 0 if it needs no partner
	Differs bool // the other trace has nothing like it, and that matters
}

// An occurrence is what an event does, and how often the same happened before.
type occurrence struct {
	tracer.Event // only the fields that are compared
	count        int
}

// landmarks are the kinds of event that keep two traces aligned. Any replay repeats the others.
var landmarks = []tracer.Kind{tracer.MemoMiss, tracer.StepRun, tracer.StepFail, tracer.MemoSave, tracer.Effect, tracer.Return}

// Marks compares the events of Trace and Reference. A correct workflow may be entered
// again, run a step twice or finish its branches in another order, so those are not differences.
func (s Showing) Marks() (marks [2][]Mark) {
	var occurrences [2][]occurrence
	has := [2]map[occurrence]bool{{}, {}}
	for side, trace := range []*tracer.Trace{s.Trace, s.Reference} {
		counts := map[tracer.Event]int{}
		for _, e := range trace.All() {
			essence := s.essence(e, s.histories[side])
			o := occurrence{essence, counts[essence]}
			counts[essence]++
			occurrences[side], has[side][o] = append(occurrences[side], o), true
		}
	}
	ids := map[occurrence]int{}
	for side, trace := range []*tracer.Trace{s.Trace, s.Reference} {
		for i, e := range trace.All() {
			o, other := occurrences[side][i], has[1-side]
			mark := Mark{Differs: !other[o] && s.matters(e, o, other)}
			if mark.Differs || other[o] && slices.Contains(landmarks, e.Kind) {
				if ids[o] == 0 {
					ids[o] = len(ids) + 1
				}
				mark.ID = ids[o]
			}
			if e.Kind == tracer.Deploy { // the old code is allowed to differ
				for before := range marks[side] {
					marks[side][before].Differs = false
				}
			}
			marks[side] = append(marks[side], mark)
		}
	}
	return marks
}

// essence keeps the fields of an event that should be the same in both traces.
func (s Showing) essence(e tracer.Event, history *execution) tracer.Event {
	kept := tracer.Event{Kind: e.Kind, Step: e.Step, Repeat: e.Repeat}
	switch e.Kind {
	case tracer.Effect: // the service does not know which step called it
		if kept = (tracer.Event{Kind: e.Kind, State: e.State, Text: e.Text}); s.blames(e) {
			kept.Value = e.Value
		}
	case tracer.MemoHit:
		if saved := history.byKey[keyOf(e)].saved; saved != nil {
			kept.Value = saved.Value
		}
	case tracer.MemoSave, tracer.Return, tracer.Print:
		kept.Text, kept.Value = e.Text, e.Value
	case tracer.Warning, tracer.Crash:
		kept.Code = e.Code
	}
	return kept
}

// matters reports whether an event that the other trace lacks is a real difference.
func (s Showing) matters(e tracer.Event, o occurrence, other map[occurrence]bool) bool {
	switch e.Kind {
	case tracer.Effect:
		return e.State == tracer.StateDone
	case tracer.MemoMiss, tracer.Return:
		return o.count == 0
	case tracer.Overruled:
		return s.blames(e)
	case tracer.MemoHit:
		o.Kind = tracer.MemoSave
		return s.blames(e) && o.count == 0 && !other[o]
	case tracer.Crash:
		return e.Code != tracer.CodeKilled
	case tracer.Warning:
		return slices.ContainsFunc(s.Findings, func(f Finding) bool { return f.Code == e.Code })
	}
	return false
}

// blames reports whether a finding says that the event's line produces different values.
// On other lines values may differ, because a step may return the time or a random number.
func (s Showing) blames(e tracer.Event) bool {
	return slices.ContainsFunc(s.Findings, func(f Finding) bool { return f.IsAt(e) && f.Code != tracer.CodeRepeatedEffect })
}
