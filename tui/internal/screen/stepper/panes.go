package stepper

import (
	"slices"
	"strings"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// toggleZoom zooms a pane, or leaves the zoom.
func (s *Stepper) toggleZoom(name pane.Name) {
	if s.Zoomed() {
		name = ""
	}
	s.zoom = name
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
	useful := slices.Concat(s.chosen(), s.Panes.Defaults(), s.Panes.Extras(), []pane.Name{pane.Vars})
	names := slices.DeleteFunc(slices.Clone(pane.Names()), func(name pane.Name) bool { return !slices.Contains(useful, name) })
	if s.narration != nil {
		return slices.Insert(names, 0, pane.Narration)
	}
	return names
}

func (s *Stepper) paneMenu(c screen.Canvas) screen.Screen {
	layout := s.layout(c)
	var items []screen.Item
	for _, name := range s.available() {
		item := screen.Item{Label: name, Current: name == s.zoom, Answer: func() { s.zoom, s.focus = name, name }}
		if _, shown := layout.Slot(name); !shown && s.zoom == "" {
			item.Detail = "not on the screen"
		}
		items = append(items, item)
	}
	if s.zoom != "" {
		items = append(items, screen.Item{Label: "all that fit", Answer: func() { s.zoom, s.focus = "", "" }})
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
		s.scroll[slot.Name] = s.Panes.ClampScroll(slot.Name, s.Event, slot.W, slot.H, s.viewOf(slot.Name))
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

// moveOut shows the engine's code or, if that is shown, the frame of its caller or callee.
func (s *Stepper) moveOut(by int) {
	delete(s.scroll, pane.Engine)
	if !slices.Contains(s.chosen(), pane.Engine) && s.zoom != pane.Engine {
		s.toggle(pane.Engine)
	} else if out := s.engineOpening().Out + by; 0 <= out && out < len(s.Timeline.At(s.Event).EngineFrames()) {
		s.out += by
	}
}

// engineOpening is the narration's, until the user moves out or in from its frame.
func (s *Stepper) engineOpening() pane.Opening {
	opening := s.activeNarration().Engine
	if s.out == 0 {
		return opening
	}
	return pane.Opening{Out: opening.Out + s.out}
}

func (s *Stepper) toggle(name pane.Name) {
	s.toggled[name], s.zoom, s.focus = !s.toggled[name], "", ""
	delete(s.scroll, name)
}

// chosen returns the wanted panes, as the user's keys have changed them.
func (s *Stepper) chosen() []pane.Name {
	names := slices.Clone(s.wanted)
	if len(names) == 0 {
		names = s.Panes.Defaults()
	}
	if s.toggled[pane.Engine] {
		switch code, engine := slices.Index(names, pane.Code), slices.Index(names, pane.Engine); {
		case engine >= 0:
			names[engine] = pane.Code
		case code >= 0:
			names = slices.Insert(slices.Delete(names, code, code+1), 0, pane.Engine)
		default:
			names = slices.Insert(names, 0, pane.Engine)
		}
	}
	if s.toggled[pane.Stack] {
		if at := slices.Index(names, pane.Stack); at >= 0 {
			return slices.Delete(names, at, at+1)
		}
		names = slices.Insert(names, 0, pane.Stack)
	}
	return names
}

// goroutineMenu offers the goroutines that are alive and were seen waiting,
// since only then does the runtime's dump have a stack for them.
func (s *Stepper) goroutineMenu() screen.Screen {
	const most = 2000
	var items []screen.Item
	goroutines := s.Timeline.At(s.Event).Goroutines()
	for i := 0; i < goroutines.Len() && len(items) < most; i++ {
		if g := goroutines.At(i); g.Stack != "" && !g.Gone {
			items = append(items, screen.Item{Label: g.String(), Answer: func() screen.Screen { return stackReader(g) }})
		}
	}
	switch {
	case len(items) > 0:
		return screen.NewMenu("Show the stack of", items)
	case s.Timeline.JavaScript():
		s.Remark = "No suspended run has a stack to read at this event."
	default:
		s.Remark = "No goroutine is parked at this event, so there is no stack to read."
	}
	return nil
}

func stackReader(g timeline.Goroutine) screen.Screen {
	if g.Stack == "" {
		return screen.Notice(g.String(), "This goroutine has not been seen waiting, so its stack was not recorded.")
	}
	return screen.NewReader(g.String(), func(t theme.Theme, width int) []string {
		var lines []string
		for i, line := range text.SafeLines(strings.TrimSpace(g.Stack)) {
			role := theme.Function
			if i == 0 {
				role = theme.Parked
			} else if strings.HasPrefix(line, " ") {
				role = theme.Dim
			}
			lines = append(lines, text.Wrap(t.Paint(role, line), width)...)
		}
		return lines
	})
}
