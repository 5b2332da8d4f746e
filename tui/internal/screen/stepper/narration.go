package stepper

import (
	"math"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// A Narration is text that is laid out among the panes.
type Narration struct {
	Title, Note string // safe; for the top and bottom borders
	Content     screen.Content

	// These apply only at the narration's own event. Line is where the code pane opens.
	// Asks hides the scrubber, whose marks would give away the answer to a question.
	Event, Line int
	Engine      pane.Opening
	Asks        bool

	drawn map[rendering][]string // the layout tries several widths for each frame
}

type rendering struct {
	theme theme.Theme
	width int
}

func (n *Narration) lines(t theme.Theme, width int) []string {
	lines, known := n.drawn[rendering{t, width}]
	if !known {
		lines = n.Content(t, max(width, 1))
		n.drawn[rendering{t, width}] = lines
	}
	return lines
}

// Narrate shows n from its first line.
func (s *Stepper) Narrate(n Narration) {
	s.Amend(n)
	s.scroll[pane.Narration] = 0
}

// Amend shows n in place of the narration, scrolled as far as that was.
func (s *Stepper) Amend(n Narration) {
	n.drawn = map[rendering][]string{}
	s.narration = &n
}

// activeNarration returns the narration if the stepper is at its event, or else an empty one.
func (s *Stepper) activeNarration() Narration {
	if s.narration == nil || s.narration.Event != s.Event {
		return Narration{}
	}
	return *s.narration
}

// ReadOn turns to the next page of a narration that is too long for its box,
// and reports whether there was one.
func (s *Stepper) ReadOn(c screen.Canvas) bool {
	slot, shown := s.layout(c).Slot(pane.Narration)
	if !shown || s.scroll[pane.Narration] >= s.overflow(c, slot) {
		return false
	}
	_, rows := s.inside(slot)
	s.scrollBy(c, slot, max(rows-1, 1))
	return true
}

// inside returns the room for the narration's lines in its slot.
func (s *Stepper) inside(slot pane.Slot) (columns, rows int) {
	if s.Board != nil {
		return pane.ProseWidth(slot.W), slot.H - 1
	}
	return text.Inside(slot.W, slot.H)
}

// overflow returns how many lines of the narration have no room in its slot.
func (s *Stepper) overflow(c screen.Canvas, slot pane.Slot) int {
	columns, rows := s.inside(slot)
	return max(len(s.narration.lines(c.Theme, columns))-rows, 0)
}

func (s *Stepper) drawNarration(c screen.Canvas, slot pane.Slot) []text.Line {
	columns, _ := s.inside(slot)
	overflow := s.overflow(c, slot)
	top := min(s.scroll[pane.Narration], overflow)
	box := text.Box{Title: s.narration.Title, Note: s.narration.Note, Focused: s.focus == pane.Narration}
	if top < overflow {
		box.Note = c.Theme.Paint(theme.Accent, "↓ more") + "  " + box.Note
	} else if top > 0 {
		box.Note = "↑ more  " + box.Note
	}
	lines := text.Verbatim(s.narration.lines(c.Theme, columns)[top:])
	if s.Board != nil {
		return pane.Heading(box, lines, slot.W, slot.H)
	}
	return box.Frame(lines, slot.W, slot.H)
}

// ReadToEnd shows the last lines of the narration.
func (s *Stepper) ReadToEnd() { s.scroll[pane.Narration] = math.MaxInt32 }

// NarrationAt returns which line of the narration is drawn at a cell, and the
// width to which it is wrapped.
func (s *Stepper) NarrationAt(c screen.Canvas, x, y int) (line, width int, ok bool) {
	slot, over := s.layout(c).Hit(x, y)
	if !over || slot.Name != pane.Narration {
		return 0, 0, false
	}
	columns, rows := s.inside(slot)
	row := y - slot.Y - (slot.H-rows+1)/2
	return row + min(s.scroll[pane.Narration], s.overflow(c, slot)), max(columns, 1), 0 <= row && row < rows
}
