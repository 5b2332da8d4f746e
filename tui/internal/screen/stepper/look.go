package stepper

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/pane"
)

// zoomMsg is a choice from the menu of panes. The empty name shows them all.
type zoomMsg pane.Name

// look handles the keys that change what is shown of an event.
func (s *Stepper) look(c screen.Canvas, press tea.KeyPressMsg) screen.Next {
	switch {
	case key.Matches(press, focusKey):
		s.cycleFocus(c, press.Mod.Contains(tea.ModShift))
	case key.Matches(press, screen.UpKey):
		s.scrollBy(c, s.focused(c), -1)
	case key.Matches(press, screen.DownKey):
		s.scrollBy(c, s.focused(c), 1)
	case key.Matches(press, zoomKey) && s.zoom == "":
		s.Zoom(s.focused(c).Name)
	case key.Matches(press, zoomKey, unzoomKey):
		s.zoom = ""
	case key.Matches(press, paneKey):
		return screen.Push(s.paneMenu(c))
	case key.Matches(press, stackKey):
		return s.chooseGoroutine()
	}
	return screen.Next{}
}

// focused returns the pane that keys act on: the one in focus, or else the first.
func (s *Stepper) focused(c screen.Canvas) pane.Slot {
	layout := s.layout(c)
	if slot, shown := layout.Slot(s.focus); shown || len(layout.Slots) == 0 {
		return slot
	}
	return layout.Slots[0]
}

// cycleFocus goes through the visible panes or, while zoomed, all that the
// trace has.
func (s *Stepper) cycleFocus(c screen.Canvas, backward bool) {
	var names []pane.Name
	for _, slot := range s.layout(c).Slots {
		if slot.Name != pane.Narration || s.overflow(c, slot) > 0 || s.focus != "" {
			names = append(names, slot.Name)
		}
	}
	if s.zoom != "" {
		names, s.focus = s.available(), s.zoom
	}
	if len(names) == 0 {
		return
	}
	if backward {
		slices.Reverse(names)
	}
	s.focus = names[(slices.Index(names, s.focus)+1)%len(names)]
	if s.zoom != "" {
		s.zoom = s.focus
	}
}

// available lists the panes that are wanted, and those with something to show.
func (s *Stepper) available() []pane.Name {
	var names []pane.Name
	if s.narration != nil {
		names = append(names, pane.Narration)
	}
	useful := slices.Concat(s.chosen(), s.panes.Defaults(), s.panes.Extras(), []pane.Name{pane.Vars})
	for _, name := range pane.Names() {
		if slices.Contains(useful, name) {
			names = append(names, name)
		}
	}
	return names
}

func (s *Stepper) paneMenu(c screen.Canvas) screen.Screen {
	layout := s.layout(c)
	var items []screen.Item
	for _, name := range s.available() {
		item := screen.Item{Label: name, Current: name == s.zoom, Answer: zoomMsg(name)}
		if _, shown := layout.Slot(name); !shown && s.zoom == "" {
			item.Detail = "not on the screen"
		}
		items = append(items, item)
	}
	if s.zoom != "" {
		items = append(items, screen.Item{Label: "all that fit", Answer: zoomMsg("")})
	}
	return screen.NewMenu("View a pane", items)
}

func (s *Stepper) scrollBy(c screen.Canvas, slot pane.Slot, lines int) {
	switch wish := s.scroll[slot.Name] + lines; slot.Name {
	case "":
	case pane.Narration:
		s.scroll[slot.Name] = max(min(wish, s.overflow(c, slot)), 0)
	default:
		s.scroll[slot.Name] = wish
		s.scroll[slot.Name] = s.panes.ClampScroll(slot.Name, s.event, slot.W, slot.H, s.viewOf(slot.Name))
	}
}

// Scrolling reports whether the user has chosen a pane for the arrow keys to scroll.
func (s *Stepper) Scrolling() bool { return s.focus != "" && s.focus != pane.Narration }

// Zoom gives one pane all the room. The empty name shows all that fit.
func (s *Stepper) Zoom(name pane.Name) { s.zoom = name }

// Crowded returns the wanted panes that have no room unless they are zoomed.
func (s *Stepper) Crowded(c screen.Canvas) []pane.Name { return s.arrange(c, "").Hidden }

// Zoomed reports whether one pane has all the room.
func (s *Stepper) Zoomed() bool { return s.zoom != "" }
