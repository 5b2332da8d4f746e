// Package stepper steps through one trace: its panes, the sentence that says
// what the event means, and the scrubber. The lesson, the playground and the
// trace viewer are each built around a [Stepper].
package stepper

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/motion"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// A Stepper is a place in a trace, and a way of looking at it. It draws on
// whatever canvas it is given, and takes the mouse relative to that.
type Stepper struct {
	timeline *timeline.Timeline
	panes    *pane.Set
	event    int

	wanted    []pane.Name // nil leaves the choice to the trace
	board     *pane.Board // a lesson's fixed layout; nil fits the layout to the trace
	reported  bool        // the outcome is elsewhere on the screen
	narration *Narration
	focus     pane.Name
	zoom      pane.Name
	scroll    map[pane.Name]int
	toggled   map[pane.Name]bool // by a key: shown though not wanted, or the reverse
	out       int                // engine frames that the user has moved out; see pane.Opening

	player   player
	arrival  *arrival // nil unless something moves
	target   target   // what n and N look for
	remark   string   // shown instead of the sentence, until the next key
	dragging bool
}

// New returns a stepper at the first event.
func New(t *timeline.Timeline) *Stepper {
	s := &Stepper{scroll: map[pane.Name]int{}, toggled: map[pane.Name]bool{}}
	s.Load(t)
	return s
}

// Load shows another trace, from the same event if it has that many.
func (s *Stepper) Load(t *timeline.Timeline) {
	s.timeline, s.panes = t, pane.New(t)
	s.Seek(s.event)
}

// Timeline returns the trace that is shown.
func (s *Stepper) Timeline() *timeline.Timeline { return s.timeline }

// Event returns the index of the current event, which is -1 before the first.
func (s *Stepper) Event() int { return s.event }

// Seek goes to an event, or as near as there is one, and stops autoplay.
func (s *Stepper) Seek(event int) {
	s.player.stop()
	s.show(event)
}

func (s *Stepper) show(event int) {
	s.event, s.remark, s.out, s.arrival = max(min(event, s.last()), -1), "", 0, nil
	// Panes follow the event again; the narration stays where it is being read.
	read := s.scroll[pane.Narration]
	clear(s.scroll)
	s.scroll[pane.Narration] = read
}

func (s *Stepper) last() int { return s.timeline.Len() - 1 }

// Want chooses the panes, the most important first. With none, the stepper
// shows every pane that has something to show.
func (s *Stepper) Want(panes ...pane.Name) {
	s.wanted, s.focus, s.zoom = panes, "", ""
	clear(s.toggled)
}

// Pin keeps the narration and the panes in a lesson's places.
func (s *Stepper) Pin(board *pane.Board) { s.board = board }

// Reported says whether the screen shows the trace's outcome itself, so that the sentence need not.
func (s *Stepper) Reported(reported bool) { s.reported = reported }

// Remark shows a safe line in place of the event's sentence, until the next move.
func (s *Stepper) Remark(line string) { s.remark = line }

// Position says where the stepper is, for a header.
func (s *Stepper) Position(c screen.Canvas) string {
	if s.timeline.Len() == 0 {
		return ""
	}
	position := screen.Fact(c, "event", timeline.Number(s.frame(c).Event+1)+"/"+timeline.Number(s.timeline.Len()))
	if s.board != nil && s.narration.Event == s.event {
		position = "" // it matters only once the learner has left the beat's own event
	}
	if s.timeline.Trace().Summary.Outcome == "" {
		position = c.Theme.Paint(theme.Warning, "⚠ cut off") + "   " + position
	}
	if s.player.playing() {
		position = c.Theme.Paint(theme.Accent, fmt.Sprintf("▶ %d/s", s.player.perSecond())) + "   " + position
	}
	return position
}

// Collector returns the fact for a header that says whose collector JavaScript has.
func (s *Stepper) Collector(c screen.Canvas) string {
	return screen.Fact(c, "collector", s.timeline.Collector())
}

// Update takes the keys of [Stepper.Keys], the mouse, and its own messages.
func (s *Stepper) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		s.remark = ""
		return s.press(c, msg)
	case tea.MouseMsg:
		return s.mouse(c, msg)
	case tickMsg:
		return screen.Do(s.tick(msg))
	case frameMsg:
		return screen.Do(s.nextFrame(c, msg))
	case screen.InputMsg:
		s.arrival = nil
	case target:
		s.target = msg
		s.find(msg, timeline.Forward)
	case zoomMsg:
		s.zoom, s.focus = pane.Name(msg), pane.Name(msg)
	case goroutineMsg:
		return screen.Push(stackReader(timeline.Goroutine(msg)))
	}
	return screen.Next{}
}

func (s *Stepper) press(c screen.Canvas, press tea.KeyPressMsg) screen.Next {
	if event, moved := Step(press, s.event, s.timeline.Len()); moved {
		from := s.event
		if s.Seek(event); key.Matches(press, EventKey) {
			return screen.Do(s.PlayFrom(from, motion.EventTime))
		}
		return screen.Next{}
	}
	switch {
	case key.Matches(press, playKey):
		return screen.Do(s.togglePlay())
	case key.Matches(press, paceKey) && press.Text == "-":
		s.player.faster = max(s.player.faster-1, slowest)
	case key.Matches(press, paceKey):
		s.player.faster = min(s.player.faster+1, fastest)
	case key.Matches(press, jumpKeys...):
		return s.jump(press)
	case key.Matches(press, insideKeys...):
		s.lookInside(press)
	default:
		return s.look(c, press)
	}
	return screen.Next{}
}

// View draws the panes, with the sentence and the scrubber beneath.
func (s *Stepper) View(c screen.Canvas) string {
	frame := s.frame(c)
	parts := text.Paint(c.Theme, frame.Draw(s.layout(c).Compose(func(slot pane.Slot) []text.Line { return s.draw(c, slot) })))
	if inner := max(c.Width-2, 0); !s.activeNarration().Asks || s.remark != "" {
		parts = append(parts, text.Indent(" ", s.sentence(c, inner))...)
		if s.hasScrubber(c) {
			parts = append(parts, " "+s.panes.Scrubber(frame.Event, inner).Paint(c.Theme))
		}
	}
	return strings.Join(parts, "\n")
}

// hasScrubber is false for a lesson on a small screen, whose code needs the row more.
func (s *Stepper) hasScrubber(c screen.Canvas) bool { return s.board == nil || c.Height > 24 }

// statusRows returns the room for the sentence and the scrubber.
func (s *Stepper) statusRows(c screen.Canvas) int {
	if !s.hasScrubber(c) {
		return sentenceRows(c)
	}
	return sentenceRows(c) + 1
}

func (s *Stepper) sentence(c screen.Canvas, width int) []string {
	rows := sentenceRows(c)
	switch {
	case s.remark != "":
		return text.Block(text.Wrap(c.Theme.Highlight(theme.Strong, s.remark), width), width, rows)
	case s.reported:
		return text.Paint(c.Theme, s.panes.Sentence(s.frame(c).Event, width, rows))
	}
	return text.Paint(c.Theme, s.panes.Status(s.frame(c).Event, width, rows))
}

// sentenceRows allows the sentence more lines where one is often too short.
func sentenceRows(c screen.Canvas) int {
	if c.Height < 18 {
		return 1
	}
	const longSentence = 180 // cells, with those lost in wrapping
	return max(min(longSentence/max(c.Width, 1)+1, c.Height/8), 2)
}

func (s *Stepper) draw(c screen.Canvas, slot pane.Slot) []text.Line {
	if slot.Name == pane.Narration {
		return s.drawNarration(c, slot)
	}
	event, view := s.frame(c).Event, s.viewOf(slot.Name)
	if event != s.event {
		view = pane.View{Focus: view.Focus} // on the way, every pane follows the event
	}
	return s.panes.Draw(slot.Name, event, slot.W, slot.H, view)
}

func (s *Stepper) viewOf(name pane.Name) pane.View {
	return pane.View{Focus: name == s.focus, Scroll: s.scroll[name], Line: s.activeNarration().Line, Engine: s.engineOpening()}
}

func (s *Stepper) layout(c screen.Canvas) pane.Layout { return s.arrange(c, s.zoom) }

func (s *Stepper) arrange(c screen.Canvas, zoom pane.Name) pane.Layout {
	plan, height := pane.Plan{Panes: s.chosen(), Zoom: zoom}, max(c.Height-s.statusRows(c), 0)
	if s.board != nil && zoom == "" {
		return s.board.Arrange(plan.Panes, c.Width, height)
	}
	if s.narration == nil {
		plan.Spare = s.panes.Extras()
	}
	plan.Spare = slices.DeleteFunc(plan.Spare, func(name pane.Name) bool {
		return s.toggled[name] || name == pane.Code && s.toggled[pane.Engine]
	})
	return s.panes.Arrange(plan, c.Width, height)
}
