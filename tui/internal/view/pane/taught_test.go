package pane_test

import (
	"regexp"
	"strings"
	"testing"

	"reentry/tracer"
	"reentry/tui/internal/testkit/tracetest"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/timeline"
)

// picture returns the runs and the status at an event.
func picture(t *timeline.Timeline, event, width int) string {
	set := pane.New(t)
	return words(append(set.Draw(pane.Runs, event, width, 14, pane.View{}), set.Status(event, 200, 2)...))
}

func TestAnUntaughtTermIsNotShown(t *testing.T) {
	jargon := regexp.MustCompile(`(?i)interrupt|park|goroutine|promise|collect|finaliz|\bg\d+`)
	full := timeline.New(tracetest.Recorded(t, "park"))
	beginner := full.ForLesson([]string{"interrupt", "park", "goroutine", "promise", "collector", "finalizer", "process"})
	for event := range full.Len() {
		if full.At(event).Event.Kind == tracer.Warning { // its text is the engine's own
			continue
		}
		for _, width := range []int{32, 80} {
			if shown := picture(beginner, event, width); jargon.MatchString(shown) {
				t.Fatalf("event %d shows %q:\n%s", event, jargon.FindString(shown), shown)
			}
		}
	}
	if !jargon.MatchString(picture(full, full.Len()-1, 80)) {
		t.Error("the terms are missing for a reader who knows them")
	}
}

func TestALaneSaysWhatBlocksItsRun(t *testing.T) {
	for interrupt, want := range map[string]string{"park": "■ parked", "channel": "□ paused", "none": "■ waiting"} {
		trace := &tracer.Trace{Header: tracer.Header{Interrupt: interrupt}}
		for _, kind := range []tracer.Kind{tracer.Enter, tracer.MemoMiss, tracer.Parked} {
			trace.Append(tracer.Event{Kind: kind, Step: "a", Goroutine: 7})
		}
		for _, width := range []int{32, 80} {
			if shown := picture(timeline.New(trace), 2, width); !strings.Contains(shown, want) {
				t.Errorf("under %s, want %q:\n%s", interrupt, want, shown)
			}
		}
	}
}
