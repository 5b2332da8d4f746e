package motion_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"reentry/tracer"
	"reentry/tui/internal/testkit/tracetest"
	"reentry/tui/internal/view/motion"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

var panes = []pane.Name{pane.Code, pane.Memo, pane.Promises}

// draw returns the text of a frame.
func draw(line *timeline.Timeline, f motion.Frame, width, height int) []string {
	set := pane.New(line)
	layout := set.Arrange(pane.Plan{Panes: panes}, width, height)
	return text.Paint(theme.Theme{}, f.Draw(set.Picture(layout, f.Event, pane.View{})))
}

func TestEachMoveTravels(t *testing.T) {
	line := timeline.New(tracetest.Recorded(t, "park"))
	for kind, want := range map[tracer.Kind]struct {
		label   string
		travels func(dx, dy int) bool
	}{
		tracer.Enter:     {"starts from the top", func(dx, dy int) bool { return dx == 0 && dy < 0 }},
		tracer.MemoHit:   {"┃ ◆ [", func(_, dy int) bool { return dy < -3 }},
		tracer.Parked:    {"is parked ┃", func(dx, dy int) bool { return dx < 0 && dy == 0 }},
		tracer.Finalized: {"┃ ●", func(dx, dy int) bool { return dx > 0 && dy == 0 }},
	} {
		events := line.End().Events(kind)
		event := events.At(events.Len() - 1).Index
		script := motion.Between(line, panes, event-1, event, motion.EventTime)
		find := func(progress float64) (x, y int) {
			rows := draw(line, motion.Frame{Step: script[0], Progress: progress}, 110, 24)
			for y, row := range rows {
				if before, _, found := strings.Cut(row, want.label); found {
					return text.Width(before), y
				}
			}
			t.Fatalf("%s: no %q in:\n%s", kind, want.label, strings.Join(rows, "\n"))
			return 0, 0
		}
		x0, y0 := find(0)
		if x1, y1 := find(0.5); !want.travels(x1-x0, y1-y0) {
			t.Errorf("%s went from %d,%d to %d,%d", kind, x0, y0, x1, y1)
		}
	}
}

func TestALongRunStillShowsEachKindOfMove(t *testing.T) {
	line := timeline.New(tracetest.Loop(t, 60))
	script := motion.Between(line, panes, -1, line.Len()-1, motion.BeatTime)
	for _, kind := range []tracer.Kind{tracer.Enter, tracer.MemoHit, tracer.Finalized} {
		if !slices.ContainsFunc(script, func(s motion.Step) bool {
			return s.Move != nil && s.Lasts > 250*time.Millisecond && line.At(s.Event).Event.Kind == kind
		}) {
			t.Errorf("no %s lasts long enough to be seen in %v", kind, script)
		}
	}
}

func TestAScriptKeepsToItsEventsItsTimeAndItsPicture(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := timeline.New(tracetest.Arbitrary().Draw(t, "trace"))
		events := rapid.IntRange(-1, line.Len()-1)
		from, to := events.Draw(t, "from"), events.Draw(t, "to")
		width, height := rapid.IntRange(1, 120).Draw(t, "width"), rapid.IntRange(1, 30).Draw(t, "height")
		script := motion.Between(line, panes, from, to, motion.BeatTime)
		if _, moves := script.At(motion.BeatTime); moves {
			t.Fatalf("%v takes too long", script)
		}
		for _, step := range script {
			if step.Event <= from || step.Event > to {
				t.Fatalf("event %d is not after %d and up to %d", step.Event, from, to)
			}
			if from = step.Event; step.Move == nil {
				continue
			}
			for _, row := range draw(line, motion.Frame{Step: step, Progress: rapid.Float64Range(0, 1).Draw(t, "progress")}, width, height) {
				if text.Width(row) != width || strings.ContainsAny(row, "\x1b\n\a") {
					t.Fatalf("%q is not %d safe cells", row, width)
				}
			}
		}
	})
}
