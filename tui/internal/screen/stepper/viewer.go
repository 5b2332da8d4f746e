package stepper

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

// A Viewer is the screen for a trace that has no lesson around it.
type Viewer struct {
	title   string
	stepper *Stepper
}

// NewViewer returns a screen at the trace's first event, which opens by saying
// how the trace ends.
func NewViewer(title string, t *timeline.Timeline) *Viewer {
	v := &Viewer{title: text.Safe(title), stepper: New(t)}
	v.stepper.Remark = t.Outcome()
	return v
}

// Init implements [screen.Screen].
func (*Viewer) Init() tea.Cmd { return nil }

// Keys implements [screen.Screen].
func (v *Viewer) Keys() []screen.KeyGroup {
	return []screen.KeyGroup{{Title: "Trace", Bindings: v.stepper.Keys().Bindings}}
}

// Update implements [screen.Screen].
func (v *Viewer) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	return v.stepper.Update(screen.Body(c), screen.Shift(msg, 0, -1))
}

// View implements [screen.Screen].
func (v *Viewer) View(c screen.Canvas) string {
	body := screen.Body(c)
	interrupt := screen.Fact(c, "interrupt", v.stepper.Timeline.Trace().Header.Interrupt)
	return screen.Page(c,
		screen.Header(c, v.title, interrupt, v.stepper.Collector(c), v.stepper.Position(c)),
		v.stepper.View(body),
		screen.Footer(c, slices.Concat(v.stepper.Hints(body), v.stepper.MoreHints())...))
}
