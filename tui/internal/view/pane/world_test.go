package pane_test

import (
	"strings"
	"testing"

	"reentry/tracer"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/timeline"
)

func TestMockedCallsInThePaneAndTheSentences(t *testing.T) {
	type events = []tracer.Event
	attempt := tracer.Event{Kind: tracer.StepRun, Step: "s"}
	request := func(state tracer.State, code tracer.Code, value string) tracer.Event {
		return tracer.Event{Kind: tracer.Request, Step: "s", Text: "call", State: state, Code: code, Value: value}
	}
	effect := func(code tracer.Code) tracer.Event {
		return tracer.Event{Kind: tracer.Effect, Step: "s", Text: "call", State: tracer.StateDone, Code: code}
	}
	write, asks := request(tracer.StateWrite, "", "7"), request(tracer.StateModel, "", "8")
	plain, repeatable, model := effect(""), effect(tracer.CodeRepeatable), effect(tracer.CodeModel)
	for name, c := range map[string]struct {
		events     events
		rows, says string
	}{
		"a read that changes": {events{request(tracer.StateRead, "", "1"), request(tracer.StateRead, tracer.CodeChanged, "2")},
			"« call read run 0 1 ▲ call changed run 0 2", `now gets the mock value 2, because a step's write changed it`},
		"a write, once":     {events{write, plain}, "✓ call done run 0 7", `The write "call" sends 7 to a mock`},
		"two in an attempt": {events{attempt, write, plain, write, plain}, "✓ call done run 0 7 ✓ call done run 0 7", "2 effects done."},
		"a duplicate":       {events{attempt, write, plain, attempt, write, plain}, "✓ call done run 0 7 ‼ call done twice run 0 7", "2 effects done (1 repeated)"},
		"a harmless repeat": {events{attempt, write, repeatable, attempt, write, repeatable}, "✓ call done run 0 7 ✓ call set again run 0 7", "2 effects done."},
		"a real PUT":        {events{attempt, repeatable, attempt, repeatable}, "✓ call done run 0 ✓ call set again run 0", `The outside world performs "call" again. It is safe`},
		"a model, twice":    {events{attempt, asks, model, attempt, asks, model}, "✓ call asked run 0 8 ✓ call asked again run 0 8", "2 effects done."},
		"a failure":         {events{plain, request(tracer.StateWrite, tracer.CodeFailed, "7")}, "✓ call done run 0 ✗ call made to fail run 0 7", `makes the call "call" fail`},
		"a transaction":     {events{write, write, plain, plain}, "✓ call done run 0 7 ✓ call done run 0 7", "2 effects done."},
		"a rollback":        {events{attempt, write, attempt, write, plain}, "» call sent run 0 7 ✓ call done run 0 7", "1 effect done."},
		"an old trace":      {events{plain, request("", "", ""), request("", "", "")}, "✓ call done run 0", "is not sent. It gets an empty, successful response"},
		"a step's result":   {events{asks, {Kind: tracer.MemoSave, Step: "s", Value: "8"}}, "« call asked run 0 8", `saves 8 for "s", which called a mock`},
	} {
		trace := &tracer.Trace{Header: tracer.Header{Language: "go", Interrupt: "park"}}
		for _, e := range append(events{{Kind: tracer.Enter}}, c.events...) {
			trace.Append(e)
		}
		line := timeline.New(trace)
		drawn := words(pane.New(line).Draw(pane.World, line.Len()-1, 60, 6, pane.View{}))
		title, box, _ := strings.Cut(drawn, "\n")
		if rows := strings.Join(strings.FieldsFunc(box, func(r rune) bool { return strings.ContainsRune(" \n│╰─╯└┘", r) }), " "); rows != c.rows {
			t.Errorf("%s: the rows are %q, want %q", name, rows, c.rows)
		}
		if mocked := name != "an old trace" && name != "a real PUT"; strings.Contains(title, "Mock") != mocked {
			t.Errorf("%s: the title is %q", name, title)
		}
		var said strings.Builder
		if err := line.Narrate(&said); err != nil || !strings.Contains(said.String(), c.says) {
			t.Errorf("%s: it does not say %q:\n%s", name, c.says, &said)
		}
	}
}

func TestANarrowWorldPaneStillShowsEachValue(t *testing.T) {
	read := tracer.Event{Kind: tracer.Request, Text: "GET https://shop.example/rows/order-1", State: tracer.StateRead, Value: `{"status":"working"}`}
	if drawn := drawnAt(36, pane.World, read); !strings.Contains(drawn, "/rows/order-1") || !strings.Contains(drawn, "run 0  "+read.Value) {
		t.Errorf("it drew\n%s", drawn)
	}
}
