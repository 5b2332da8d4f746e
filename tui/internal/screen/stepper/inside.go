package stepper

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/timeline"
)

// LinesKey switches to the line-by-line execution, and back. The screen that owns the stepper handles it.
var LinesKey = screen.Bind("L", "lines and variables", "L")

var (
	framesKey  = screen.Bind("T", "the stack at this event", "T")
	engineKey  = screen.Bind("E", "the engine's code", "E")
	outKey     = screen.Bind("o/O", "its caller, or back in", "o", "O")
	insideKeys = []key.Binding{LinesKey, framesKey, engineKey, outKey}
)

// lookInside handles the keys that show more about the current event.
func (s *Stepper) lookInside(press tea.KeyPressMsg) {
	switch {
	case key.Matches(press, LinesKey):
		s.remark = "A saved trace can't be run again. To see lines and variables, record one with: reentry run --lines --json"
	case key.Matches(press, framesKey):
		s.toggle(pane.Stack)
	case key.Matches(press, engineKey):
		s.toggle(pane.Engine)
	case !slices.Contains(s.chosen(), pane.Engine) && s.zoom != pane.Engine:
		s.toggle(pane.Engine)
	case press.Text == "o" && s.engineOpening().Out+1 < len(s.timeline.At(s.event).EngineFrames()):
		s.out++
	case press.Text == "O" && s.engineOpening().Out > 0:
		s.out--
	}
	delete(s.scroll, pane.Engine)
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
}

// chosen returns the wanted panes, as the user's keys have changed them.
func (s *Stepper) chosen() []pane.Name {
	names := slices.Clone(s.wanted)
	if len(names) == 0 {
		names = s.panes.Defaults()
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

// Switch shows another execution of the same scenario, at the event that best matches from.
func (s *Stepper) Switch(t *timeline.Timeline, from timeline.State) {
	s.Load(t)
	if s.Seek(t.Counterpart(from)); t.HasLines() {
		s.remark = pane.SeparateExecution + " Press L to go back."
	}
}
