package timeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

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

// ForAuthor returns the timeline as it is shown to the person who wrote the workflow.
// The goroutines that an interrupt parks are not their bug, so only the others count
// as a leak. The trace is not changed.
func (t *Timeline) ForAuthor() *Timeline {
	own := *t
	own.forAuthor, own.shownAs, own.leaks = true, maps.Clone(t.shownAs), nil
	for _, at := range t.leaks {
		e := t.trace.At(int(at))
		expected, others := t.At(int(at)).stillParked()
		if expected >= mostListed {
			expected = e.Count - len(others)
		}
		if expected >= e.Count && expected > 0 {
			e.Kind, e.Text = ExpectedLeak, t.explainExpected(expected)
		} else if own.leaks = append(own.leaks, at); expected > 0 {
			e.Line, e.Text = explainLeak(e.Count-expected, expected, others)
		}
		own.shownAs[at] = e
	}
	isExpected := func(at int32) bool { return own.shownAs[at].Kind == ExpectedLeak }
	own.problems = slices.DeleteFunc(slices.Clone(t.problems), isExpected)
	own.byKind = maps.Clone(t.byKind)
	own.byKind[tracer.Warning] = slices.DeleteFunc(slices.Clone(t.byKind[tracer.Warning]), isExpected)
	own.byKind[ExpectedLeak] = slices.DeleteFunc(slices.Clone(t.leaks), func(at int32) bool { return !isExpected(at) })
	maps.DeleteFunc(own.byKind, func(_ tracer.Kind, m eventList) bool { return len(m) == 0 })
	return &own
}

// With this many parked goroutines, a trace may count more than it lists one by one.
// With fewer, any that it does not list are running, so no interrupt parked them.
const mostListed = 1000

// ExpectedLeak is the kind that a leak warning gets in [Timeline.ForAuthor] if the
// interrupt parked every goroutine that is left. It never appears in a recorded trace.
const ExpectedLeak tracer.Kind = "expected_leak"

// stillParked counts the goroutines that an interrupt has parked, and lists the other parked ones.
func (s State) stillParked() (byInterrupt int, others []Goroutine) {
	for g := range s.Goroutines().All() {
		if g.Parked && s.t.parkedByInterrupt(g) {
			byInterrupt++
		} else if g.Parked {
			others = append(others, g)
		}
	}
	return byInterrupt, others
}

// parkedByInterrupt reports whether a goroutine is at a step that has no result,
// or waits for branches that are.
func (t *Timeline) parkedByInterrupt(g Goroutine) bool {
	if g.Run < 0 || g.Run >= len(t.runs) {
		return false
	}
	r := &t.runs[g.Run]
	return r.atStep(g.ID, g.Line) || r.forked && (g.ID == r.root || g.State == "sync.WaitGroup.Wait")
}

func (r *run) atStep(goroutine, line int) bool {
	missedOn, missed := r.missedOn[goroutine]
	return missed && missedOn == line
}

func (t *Timeline) explainExpected(goroutines int) string {
	template := either(slices.ContainsFunc(t.runs, func(r run) bool { return r.forked }),
		"The %s interrupt leaves %s parked. That is expected, and is not a bug in this code. With --db each run has its own process, which leaves none.",
		"The %s interrupt leaves %s parked. That is expected, and is not a bug in this code. The goexit interrupt leaves none.")
	return fmt.Sprintf(template, Excerpt(t.trace.Header.Interrupt, valueWidth), Plural(goroutines, "goroutine"))
}

// explainLeak returns the line and the text of a warning about the goroutines that the user's code left.
func explainLeak(leaked, expected int, parked []Goroutine) (line int, text string) {
	const mostLines = 4
	var lines []string
	for _, g := range parked {
		if where := LineIn(g.File, g.Line); g.Line > 0 && len(lines) < mostLines && !slices.Contains(lines, where) {
			line, lines = cmp.Or(line, g.Line), append(lines, where)
		}
	}
	template := either(line > 0,
		"This code leaks %[1]s, waiting on %[3]s. Go never collects a goroutine, so give each one a way to end, and wait for it. The interrupt parks %[2]s more, which is expected.",
		"This code leaks %[1]s. Go never collects a goroutine, so give each one a way to end, and wait for it. The interrupt parks %[2]s more, which is expected.")
	return line, fmt.Sprintf(template, Plural(leaked, "goroutine"), Number(expected), strings.Join(lines, ", "))
}

// ForLearner is [Timeline.ForAuthor]. Early in the course it also hides what the collection
// found and the expected leak, because a later lesson asks the learner to predict them.
func (t *Timeline) ForLearner(early bool) *Timeline {
	own := t.ForAuthor()
	if !early {
		return own
	}
	ended := t.recorded.Summary
	kept := &tracer.Trace{Header: t.recorded.Header, Summary: tracer.Summary{Outcome: ended.Outcome, Cause: ended.Cause, Result: ended.Result}}
	for _, e := range t.recorded.All() {
		collected := slices.Contains([]tracer.Kind{tracer.GC, tracer.Finalized, tracer.Held, tracer.HeapSkipped}, e.Kind)
		expected := e.Kind == tracer.Warning && e.Code == tracer.CodeLeak && len(own.leaks) == 0
		if !collected && !expected {
			kept.Append(e)
		}
	}
	return New(kept).ForAuthor()
}
