// Package pane draws the state at an event of a trace. A pane is a function of
// that state and a size, and draws only the rows that are in view.
//
// What the event changed is highlighted, and every colour has a glyph or a word
// beside it. Panes draw with Unicode: pass a whole frame through [theme.Theme.Finish].
package pane

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/text"
	"reentry/tui/internal/theme"
	"reentry/tui/internal/timeline"
)

// A Name is a pane's name, as a lesson writes it.
type Name string

// The panes. Narration has a place in a [Layout], but is drawn by its owner.
const (
	Narration  Name = "narration"
	Code       Name = "code"
	Runs       Name = "runs"
	Memo       Name = "memo"
	Goroutines Name = "goroutines"
	Promises   Name = "promises"
	Output     Name = "output"
	Loop       Name = "loop"
	Warnings   Name = "warnings"
	Cost       Name = "cost"
	Chart      Name = "chart"
)

// All lists the panes that a [Set] draws.
var All = []Name{Code, Runs, Memo, Goroutines, Promises, Output, Loop, Warnings, Cost, Chart}

// A View is how the user is looking at a pane.
type View struct {
	Focus  bool
	Scroll int // rows away from where the pane would follow the event
	Line   int // if not 0, the code pane opens at this line and does not follow the event
}

// A Set is the panes of one trace in one theme. It remembers what it has
// measured, so it is for one goroutine at a time.
type Set struct {
	timeline *timeline.Timeline
	theme    theme.Theme
	end      timeline.State

	lanes   laneShape
	sources map[string]*listing
	wants   map[Name]want
	layouts map[layoutKey]solution
	ticks   []tick // of the scrubber, at the last width asked for
}

// New returns the panes of a trace.
func New(t *timeline.Timeline, look theme.Theme) *Set {
	s := &Set{
		timeline: t, theme: look, end: t.End(),
		sources: map[string]*listing{}, wants: map[Name]want{}, layouts: map[layoutKey]solution{},
	}
	s.lanes = measureLanes(t)
	return s
}

// Defaults returns the panes that the trace has something for, the most telling first.
func (s *Set) Defaults() []Name {
	const stepsWorthACurve = 8
	has := func(kind tracer.Kind) bool { return s.end.Count(kind) > 0 }
	steps := s.end.Promises() > 0
	names := []Name{Code}
	for _, pane := range []struct {
		name   Name
		useful bool
	}{
		{Runs, steps},
		{Warnings, s.end.Problems().Len() > 0},
		{Chart, len(s.end.Measures()) > 0},
		{Output, has(tracer.Print)},
		{Memo, steps},
		{Goroutines, !s.timeline.JavaScript() && s.end.Goroutines().Len() > 0},
		{Promises, steps && has(tracer.GC)},
		{Loop, has(tracer.TaskQueued)},
		{Cost, s.end.Count(tracer.StepRun) >= stepsWorthACurve && has(tracer.MemoHit)},
	} {
		if pane.useful {
			names = append(names, pane.name)
		}
	}
	return names
}

// Backdrop returns the defaults that give nothing away by being there, as an
// empty pane of warnings would before a prediction.
func (s *Set) Backdrop() []Name {
	return slices.DeleteFunc(s.Defaults(), func(name Name) bool { return name == Warnings || name == Chart || name == Cost })
}

// A scene is what a pane is drawn from: a state, and the room inside its box.
type scene struct {
	*Set
	timeline.State
	width, height int
	view          View
}

// A body is what a pane has to show, of which a window is drawn.
type body struct {
	title, detail string   // for the top border
	brief         string   // for there too, if the detail does not fit
	note          string   // for the bottom border
	head          []string // stays in place above the rows
	empty         string   // said when there are no rows

	rows   int
	row    func(int) string
	follow int // the row to keep in view
	start  int // the row to have at the top, if that keeps follow in view
	margin int // rows to show below follow
}

// lines makes a body of rows that are drawn already.
func (b body) lines(lines []string) body {
	b.rows, b.row = len(lines), func(i int) string { return lines[i] }
	return b
}

func (s *Set) scene(event, width, height int, view View) scene {
	width, height = text.Inside(width, height)
	return scene{s, s.timeline.At(event), width, height, view}
}

func (c scene) body(name Name) body {
	draw := map[Name]func(scene) body{
		Code: scene.code, Runs: scene.runs, Memo: scene.memo, Goroutines: scene.goroutines, Promises: scene.promises,
		Output: scene.output, Loop: scene.loop, Warnings: scene.warnings, Cost: scene.cost, Chart: scene.chart,
	}[name]
	if draw == nil {
		return body{title: text.Safe(string(name)), empty: "There is no such pane."}
	}
	b := draw(c)
	b.head = b.head[:min(len(b.head), max(c.height-1, 0))]
	return b
}

// window returns the first row in view, and how many fit.
func (b body) window(height, scroll int) (top, room int) {
	room = height - len(b.head)
	top = max(min(b.start, b.follow), b.follow+min(b.margin, room/2)+1-room)
	last := max(b.rows-room, 0)
	return clamp(clamp(top, 0, last)+scroll, 0, last), room
}

// Draw returns a pane at an event, in exactly height lines of width cells.
func (s *Set) Draw(name Name, event, width, height int, view View) string {
	c := s.scene(event, width, height, view)
	b := c.body(name)
	top, room := b.window(c.height, view.Scroll)
	lines := append(make([]string, 0, c.height), b.head...)
	for i := top; i < min(top+room, b.rows); i++ {
		lines = append(lines, b.row(i))
	}
	if b.rows == 0 {
		lines = append(lines, c.aside(b.empty)...)
	}
	box := text.Box{Title: b.title, Note: b.note, Focused: view.Focus}
	for _, detail := range []string{b.detail, b.brief} {
		if detail != "" && text.Width(b.title+detail)+8 <= width {
			box.Title += "  " + detail
			break
		}
	}
	if more := overflow(top, b.rows-top-room); more != "" && text.Width(b.note+more)+8 <= width {
		box.Note = strings.TrimSpace(b.note + "  " + more)
	} else if more != "" {
		box.Note = more
	}
	return strings.Join(box.Draw(s.theme, lines, width, height), "\n")
}

func overflow(above, below int) string {
	switch {
	case above > 0 && below > 0:
		return fmt.Sprintf("↑%d ↓%d", above, below)
	case above > 0:
		return fmt.Sprintf("↑%d", above)
	case below > 0:
		return fmt.Sprintf("↓%d", below)
	}
	return ""
}

// ClampScroll returns the nearest Scroll to a view's that moves the pane.
func (s *Set) ClampScroll(name Name, event, width, height int, wish View) int {
	c := s.scene(event, width, height, wish)
	b := c.body(name)
	following, _ := b.window(c.height, 0)
	scrolled, _ := b.window(c.height, wish.Scroll)
	return scrolled - following
}

func (s *Set) paint(role theme.Role, plain string) string { return s.theme.Paint(role, plain) }

func (s *Set) dim(plain string) string { return s.theme.Paint(theme.Dim, plain) }

// aside wraps a remark of the pane's own.
func (c scene) aside(remark string) []string { return text.Wrap(c.dim(remark), c.width) }

// markRow highlights a whole row if the event changed it.
func (c scene) markRow(changed bool, row string) string {
	if !changed {
		return row
	}
	return c.theme.Highlight(theme.Selection, text.Fit(row, c.width))
}

// mark highlights part of a row if it was changed by the current event.
func (c scene) mark(changedAt int, part string) string {
	if changedAt != c.Index {
		return part
	}
	return c.theme.Highlight(theme.Selection, part)
}

func clamp(n, low, high int) int { return max(min(n, high), low) }

func digits(n int) int { return len(strconv.Itoa(n)) }
