package pane_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"reentry/tracer"
	"reentry/tui/internal/testkit/tracetest"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/timeline"
)

// drawnAfter draws a pane as it is after the last of some events.
func drawnAfter(name pane.Name, events ...tracer.Event) string {
	return drawnAt(80, name, events...)
}

func drawnAt(width int, name pane.Name, events ...tracer.Event) string {
	trace := &tracer.Trace{Header: tracer.Header{Language: "js", Interrupt: "park"}}
	for _, e := range events {
		trace.Append(e)
	}
	return words(pane.New(timeline.New(trace)).Draw(name, len(events)-1, width, 14, pane.View{}))
}

func TestACallerDoesNotShowAnOldCopyOfWhatWasCaptured(t *testing.T) {
	line := func(function string, depth int, vars ...tracer.Var) tracer.Event {
		return tracer.Event{Kind: tracer.Line, Line: 1, Text: function, Count: depth, Inside: &tracer.Inside{Vars: vars}}
	}
	unset, set := tracer.Var{Name: "missed", Value: "null"}, tracer.Var{Name: "missed", Value: "7"}
	outer, inner := tracer.Var{Name: "n", Value: "2"}, tracer.Var{Name: "n", Value: "1"}
	drawn := drawnAfter(pane.Vars, line("drive", 1, unset, outer), line("workflow", 2),
		line("step", 3, unset, inner), line("step", 3, set, inner), line("step", 3, set, inner))
	if strings.Contains(drawn, "null") || !strings.Contains(drawn, "missed = 7") || !strings.Contains(drawn, "n = 2") {
		t.Errorf("want the new missed alone, and drive's own n:\n%s", drawn)
	}
}

func TestParallelStepsAreSavedAfterTheirRunParks(t *testing.T) {
	drawn := drawnAfter(pane.Runs, tracer.Event{Kind: tracer.Enter},
		tracer.Event{Kind: tracer.MemoMiss, Step: "a"}, tracer.Event{Kind: tracer.MemoMiss, Step: "b"},
		tracer.Event{Kind: tracer.Parked, Step: "a"},
		tracer.Event{Kind: tracer.MemoSave, Step: "a"}, tracer.Event{Kind: tracer.MemoSave, Step: "b"})
	if !regexp.MustCompile(`■ parked ┬─✚ a saved.*\n.* ╰─✚ b saved`).MatchString(drawn) {
		t.Errorf("want the park, and then both saves:\n%s", drawn)
	}
}

func TestALaneKeepsTheOrderOfEventsAtAnyWidth(t *testing.T) {
	for width := 44; width <= 100; width++ {
		drawn := drawnAt(width, pane.Runs, tracer.Event{Kind: tracer.Enter},
			tracer.Event{Kind: tracer.MemoHit, Step: "charge"}, tracer.Event{Kind: tracer.MemoMiss, Step: "delivery"},
			tracer.Event{Kind: tracer.Parked, Step: "delivery"}, tracer.Event{Kind: tracer.Wait, Step: "delivery", Value: "72h"},
			tracer.Event{Kind: tracer.Exit})
		if !regexp.MustCompile(`(?s)◔ (waits|delivery).* · exited`).MatchString(drawn) {
			t.Errorf("at %d columns, want the wait and then the exit:\n%s", width, drawn)
		}
	}
}

func TestNoPaneDependsOnTheOrderOfFinalizers(t *testing.T) {
	recorded := tracetest.Recorded(t, "js")
	var events []tracer.Event
	for _, e := range recorded.All() {
		events = append(events, e)
	}
	isFinalized := func(e tracer.Event) bool { return e.Kind == tracer.Finalized }
	first, count := slices.IndexFunc(events, isFinalized), recorded.Summary.Finalized
	slices.Reverse(events[first : first+count])
	reversed := &tracer.Trace{Header: recorded.Header}
	for _, e := range events {
		reversed.Append(e)
	}
	if count < 2 || reversed.Summary.Finalized != count {
		t.Fatalf("the sample has %d finalizers", count)
	}
	a, b := pane.New(timeline.New(recorded)), pane.New(timeline.New(reversed))
	for event := first; event < len(events); event++ {
		for _, name := range pane.Names() {
			if want, got := words(a.Draw(name, event, 60, 6, pane.View{})), words(b.Draw(name, event, 60, 6, pane.View{})); got != want {
				t.Fatalf("at event %d:\n%s\nbut in reverse order:\n%s", event, want, got)
			}
		}
	}
}
