package timeline_test

import (
	"strings"
	"testing"

	"reentry/tracer"
	"reentry/tui/internal/view/timeline"
)

func TestAWaitIsToldInTheWordsOfItsLanguage(t *testing.T) {
	for language, wants := range map[string][]string{
		"js": {`waits at "accepted" for the event "doc/accepted"`, `"accepted" does not run again. The memo returns null (timed out).`, `returns the error "timed out"`, "20 steps left pending",
			`already has null (timed out) for "earlier"`},
		"go": {`"accepted" does not run again. The memo returns the error "timed out".`, "20 goroutines parked"},
	} {
		trace := &tracer.Trace{Header: tracer.Header{Language: language, Interrupt: "park"}}
		for _, e := range []tracer.Event{
			{Kind: tracer.MemoLoad, Run: tracer.NoRun, Step: "earlier", State: "error", Text: "timed out"},
			{Kind: tracer.Enter},
			{Kind: tracer.MemoHit, Step: "earlier", Code: "timeout"},
			{Kind: tracer.Wait, Step: "accepted", State: "event", Code: "doc/accepted", Value: "1h0m0s"},
			{Kind: tracer.Woke, Step: "accepted", State: "timeout"},
			{Kind: tracer.MemoSave, Step: "accepted", State: "error", Text: "timed out"},
			{Kind: tracer.StepRun, Step: "call"},
			{Kind: tracer.MemoSave, Step: "call", State: "error", Text: "timed out"},
			{Kind: tracer.Enter, Run: 1},
			{Kind: tracer.MemoHit, Run: 1, Step: "accepted"},
			{Kind: tracer.MemoHit, Run: 1, Step: "call"},
			{Kind: tracer.Interrupt, Run: 1, State: "park"},
		} {
			trace.Append(e)
		}
		for i := range 20 {
			trace.Append(tracer.Event{Kind: tracer.Parked, Run: 1, Step: "item", Repeat: i, State: "await"})
		}
		var told strings.Builder
		if err := timeline.New(trace).ForAuthor().Narrate(&told); err != nil {
			t.Fatal(err)
		}
		for _, want := range wants {
			if !strings.Contains(told.String(), want) {
				t.Errorf("%s lacks %q:\n%s", language, want, &told)
			}
		}
	}
}
