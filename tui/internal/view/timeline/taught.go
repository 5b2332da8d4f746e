package timeline

import (
	"slices"

	"reentry/tracer"
)

// ForLesson returns t for a learner who has not been taught some terms yet. Its sentences
// and its panes then do without them.
func (t *Timeline) ForLesson(untaught []string) *Timeline {
	if t == nil {
		return nil
	}
	copied := *t
	copied.untaught, copied.forLesson = untaught, true
	return &copied
}

// Knows reports whether the reader has been taught all of the terms.
func (t *Timeline) Knows(terms ...string) bool {
	return !slices.ContainsFunc(terms, func(term string) bool { return slices.Contains(t.untaught, term) })
}

// Uninterrupted reports whether the workflow waits for its steps, as ordinary code does.
func (t *Timeline) Uninterrupted() bool { return t.trace.Header.Interrupt == "none" }

// beginnerTemplate returns a sentence for an event whose usual one has an untaught term, or "".
func (s State) beginnerTemplate() string {
	e, knows := s.Event, s.t.Knows
	switch kind := e.Kind; {
	case kind == tracer.Interrupt && !s.t.Uninterrupted() && e.Step != "" && (!knows("interrupt") || e.State == tracer.StatePark && !knows("promise")):
		return "$Run stops at $step."
	case kind == tracer.Parked && e.Goroutine != 0 && (!knows("goroutine") || s.t.forLesson && s.t.Uninterrupted()):
		return either(e.Line > 0, "$Run is waiting on $line.", "$Run is waiting.")
	case kind == tracer.Parked && e.Goroutine != 0 && !knows("park"):
		return either(e.Line > 0, "$Goroutine is waiting on $line.", "$Goroutine is waiting.")
	case kind == tracer.Exited && !knows("goroutine"):
		return "Code that $run started has ended."
	case kind == tracer.GC && !knows("collector"):
		return "The runtime looks for memory that is no longer used."
	case kind == tracer.Finalized && !knows("promise", "finalizer"):
		return "Memory that $run used for $step is freed."
	case kind == tracer.Held && !knows("promise", "collector"):
		return "Memory that $run used for $step is still in use."
	case kind == tracer.Exit && !knows("process"):
		return "The program ends: $state."
	}
	return ""
}
