package stepper

import (
	"math"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// A Narration is text that is shown above the panes of a [pane.Board].
type Narration struct {
	Title, Note string // safe; for the top and bottom borders
	Content     screen.Content

	// These apply only at the narration's own event. Line is where the code pane opens.
	// Asks hides the scrubber, whose marks would give away the answer to a question.
	Event, Line int
	Engine      pane.Opening
	Asks        bool
}

// Narrate shows n from its first line.
func (s *Stepper) Narrate(n Narration) {
	s.Amend(n)
	s.scroll[pane.Narration] = 0
}

// Amend shows n in place of the narration, scrolled as far as that was.
func (s *Stepper) Amend(n Narration) { s.narration = &n }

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
	s.scrollBy(c, slot, max(slot.H-2, 1))
	return true
}

func proseWidth(slot pane.Slot) int { return max(pane.ProseWidth(slot.W), 1) }

// overflow returns how many lines of the narration have no room in its slot, below its title.
func (s *Stepper) overflow(c screen.Canvas, slot pane.Slot) int {
	return max(len(s.narration.Content(c.Theme, proseWidth(slot)))+1-slot.H, 0)
}

func (s *Stepper) drawNarration(c screen.Canvas, slot pane.Slot) []text.Line {
	lines := s.narration.Content(c.Theme, proseWidth(slot))
	top := min(s.scroll[pane.Narration], max(len(lines)+1-slot.H, 0), len(lines))
	box := text.Box{Title: s.narration.Title, Note: s.narration.Note, Focused: s.focus == pane.Narration}
	if len(lines)-top >= slot.H {
		box.Note = c.Theme.Paint(theme.Accent, "↓ more") + "  " + box.Note
	} else if top > 0 {
		box.Note = "↑ more  " + box.Note
	}
	return pane.Heading(box, text.Verbatim(lines[top:]), slot.W, slot.H)
}

// ReadToEnd shows the last lines of the narration.
func (s *Stepper) ReadToEnd() { s.scroll[pane.Narration] = math.MaxInt32 }

// NarrationAt returns which line of the narration is drawn at a cell, and the
// width to which it is wrapped.
func (s *Stepper) NarrationAt(c screen.Canvas, x, y int) (line, width int, ok bool) {
	slot, over := s.layout(c).Hit(x, y)
	if !over || slot.Name != pane.Narration || y == slot.Y {
		return 0, 1, false
	}
	return y - slot.Y - 1 + min(s.scroll[pane.Narration], s.overflow(c, slot)), proseWidth(slot), true
}
