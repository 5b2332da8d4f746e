package timeline_test

import (
	"slices"
	"strings"
	"testing"

	"reentry/tracer"
	"reentry/tui/internal/view/timeline"
)

type event = tracer.Event

func lineOf(interrupt string, events ...event) *timeline.Timeline {
	trace := &tracer.Trace{Header: tracer.Header{Language: "go", Interrupt: interrupt}}
	for _, e := range events {
		trace.Append(e)
	}
	trace.Summary.Outcome = tracer.Completed
	return timeline.New(trace)
}

func TestWhichEffectsAreRepeats(t *testing.T) {
	attempt := func(step string, repeat int) event { return event{Kind: tracer.StepRun, Step: step, Repeat: repeat} }
	effect := func(step string, repeat int, key, state string) event {
		return event{Kind: tracer.Effect, Step: step, Repeat: repeat, Text: "charge", Value: key, State: tracer.State(state)}
	}
	a, enter := attempt("a", 0), event{Kind: tracer.Enter}
	done := func(key string) event { return effect("a", 0, key, "done") }
	for name, c := range map[string]struct {
		events []event
		times  []int
	}{
		"a second attempt":          {[]event{a, done(""), a, done("")}, []int{1, 2}},
		"a key that is new each":    {[]event{a, done("k1"), a, done("k2"), a, done("k3")}, []int{1, 2, 3}},
		"a key that stays":          {[]event{a, done("k"), a, effect("a", 0, "k", "ignored")}, []int{1, 0}},
		"an attempt that gets on":   {[]event{a, done("k1"), a, effect("a", 0, "k1", "ignored"), done("k2")}, []int{1, 0, 1}},
		"two keys in one attempt":   {[]event{a, done("k1"), done("k2")}, []int{1, 1}},
		"a loop of steps":           {[]event{a, done(""), attempt("a", 1), effect("a", 1, "", "done")}, []int{1, 1}},
		"a renamed step":            {[]event{a, done(""), attempt("b", 0), effect("b", 0, "", "done")}, []int{1, 2}},
		"outside a step":            {[]event{enter, effect("", 0, "k1", "done"), enter, effect("", 0, "k2", "done")}, []int{1, 2}},
		"one from before the trace": {[]event{{Kind: tracer.EffectLoad, Text: "charge"}, a, done("")}, []int{1, 2}},
	} {
		var times []int
		for i, ledger := 0, lineOf("park", c.events...).End().Ledger(); i < ledger.Len(); i++ {
			times = append(times, ledger.At(i).Times)
		}
		if !slices.Equal(times, c.times) {
			t.Errorf("%s: done %v times, want %v", name, times, c.times)
		}
	}
}

func TestTheOutcomeSaysWhatItCounts(t *testing.T) {
	enter, collect := event{Kind: tracer.Enter}, event{Kind: tracer.GC, Run: tracer.NoRun, State: "forced"}
	for want, events := range map[string][]event{
		"1 step executed in 70 attempts,": append([]event{enter}, slices.Repeat([]event{{Kind: tracer.StepRun, Step: "a"}}, 70)...),
		"2 steps executed,":               {enter, {Kind: tracer.StepRun, Step: "a"}, {Kind: tracer.StepRun, Step: "a", Repeat: 1}},
		"1 of 1 promise finalized, 2 more freed with their process": {
			enter, {Kind: tracer.MemoMiss, Step: "a"}, {Kind: tracer.MemoMiss, Step: "b"}, {Kind: tracer.Crash}, {Kind: tracer.Exit},
			{Kind: tracer.Enter, Run: 1}, {Kind: tracer.MemoHit, Run: 1, Step: "a"}, collect, {Kind: tracer.Finalized, Run: 1, Step: "a"},
		},
		"2 effects done (1 repeated), 1 effect ignored": {
			enter, {Kind: tracer.Effect, Text: "a"}, {Kind: tracer.Effect, Text: "a"}, {Kind: tracer.Effect, Text: "b", State: "ignored"},
		},
	} {
		if got := lineOf("park", events...).Outcome(); !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
	line := lineOf("park", enter)
	if line.Trace().Summary.Result = `{"id":7}`; !strings.HasSuffix(line.Outcome(), `Result: {"id":7}`) {
		t.Errorf("%q lacks the result", line.Outcome())
	}
}

func TestSentencesOfTheLastEvent(t *testing.T) {
	for want, events := range map[string][]event{
		"reaches its end":                 {{Kind: tracer.Return}},
		"exits while it is still waiting": {{Kind: tracer.Warning, Code: "pending"}, {Kind: tracer.Return}},
		"is asked to stop":                {{Kind: tracer.Cancel}},
		"is over: it was canceled":        {{Kind: tracer.Woke, Step: "a", State: "cancelled"}},
		`that "a" was canceled`:           {{Kind: tracer.MemoSave, Step: "a", State: "error", Code: "cancelled"}},
		"function is not called":          {{Kind: tracer.MemoSave, Step: "a", Code: "given", Value: "1"}},
		`has already performed "mail"`:    {{Kind: tracer.EffectLoad, Text: "mail"}},
	} {
		if got := lineOf("", events...).End().Sentence(); !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestOnlyWhatTheInterruptParksIsExpected(t *testing.T) {
	miss := func(goroutine, line int) event {
		return event{Kind: tracer.MemoMiss, Step: string(rune('a' + goroutine)), Goroutine: goroutine, Line: line}
	}
	parked := func(goroutine, line int, state string) event {
		return event{Kind: tracer.Parked, Goroutine: goroutine, Line: line, State: tracer.State(state)}
	}
	atStep := []event{miss(1, 5), parked(1, 5, "chan receive")}
	branches := []event{miss(2, 5), parked(1, 9, "chan receive"), parked(2, 5, "chan send"), parked(3, 7, "sync.WaitGroup.Wait")}
	for name, c := range map[string]struct {
		events         []event
		left, warnings int
		want           string
	}{
		"the run's own goroutine":   {atStep, 1, 0, "leaves 1 goroutine parked. That is expected, and is not a bug in this code. The goexit"},
		"branches, and who joins":   {branches, 3, 0, "leaves 3 goroutines parked. That is expected, and is not a bug in this code. With --db"},
		"a leak beside them":        {append(slices.Clip(atStep), parked(4, 8, "select")), 2, 1, "on line 8: This code leaks 1 goroutine, waiting on line 8."},
		"a busy one, never at rest": {atStep, 2, 1, "This code leaks 1 goroutine."},
		"a leak alone":              {[]event{parked(4, 8, "select")}, 1, 1, "as recorded"},
	} {
		leak := event{Kind: tracer.Warning, Run: tracer.NoRun, Code: "leak", Count: c.left, Text: "as recorded"}
		line := lineOf("park", slices.Concat([]event{{Kind: tracer.Enter, Goroutine: 1}}, c.events, []event{leak})...)
		own := line.ForAuthor()
		if end := own.End(); !strings.Contains(end.Sentence(), c.want) || end.Problems().Len() != c.warnings || strings.Contains(own.Outcome(), "warning") != (c.warnings > 0) {
			t.Errorf("%s: %s\n%s", name, end.Sentence(), own.Outcome())
		}
		if line.End().Event != leak || own.Trace().At(own.Len()-1) != leak || line.End().Problems().Len() != 1 {
			t.Errorf("%s: the event itself has changed", name)
		}
	}
}
