package stepper

import (
	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/pane"
)

func (s *Stepper) mouse(c screen.Canvas, msg tea.MouseMsg) screen.Next {
	at := msg.Mouse()
	slot, overPane := s.layout(c).Hit(at.X, at.Y)
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		if overPane {
			s.scrollBy(c, slot, screen.Wheel(msg))
		} else {
			s.Seek(s.event + screen.Wheel(msg))
		}
	case tea.MouseClickMsg:
		s.dragging = !overPane && s.hasScrubber(c) && at.Y == c.Height-1 && 0 <= at.X && at.X < c.Width
		if overPane {
			return s.click(c, slot, at.Y-slot.Y)
		}
	case tea.MouseReleaseMsg:
		s.dragging = false
	}
	if s.dragging {
		s.Seek(s.panes.EventAt(at.X-1, max(c.Width-2, 0)))
	}
	return screen.Next{}
}

// click focuses a pane. On its title it zooms, and on a goroutine it opens that.
func (s *Stepper) click(c screen.Canvas, slot pane.Slot, row int) screen.Next {
	s.focus = slot.Name
	switch {
	case row == 0 && s.zoom == "":
		s.zoom = slot.Name
	case row == 0:
		s.zoom = ""
	case slot.Name == pane.Goroutines:
		if g, found := s.panes.GoroutineAt(s.event, slot.W, slot.H, s.viewOf(slot.Name), row); found {
			return screen.Push(stackReader(g))
		}
	}
	return screen.Next{}
}
