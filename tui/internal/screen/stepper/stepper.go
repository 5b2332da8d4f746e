// Package stepper steps through one trace: its panes, the sentence that says
// what the event means, and the scrubber. The lesson, the playground and the
// trace viewer are each built around a [Stepper].
package stepper

import (
	"fmt"
	"math"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// A Stepper is a place in a trace, and a way of looking at it. It draws on
// whatever canvas it is given, and takes the mouse relative to that.
type Stepper struct {
	// Only the stepper's methods may change these.
	Timeline *timeline.Timeline
	Panes    *pane.Set
	Event    int // -1 before the first

	Board    *pane.Board // a lesson's fixed layout; nil fits the layout to the trace
	Reported bool        // the outcome is elsewhere on the screen, so the sentence leaves it out
	Remark   string      // a safe line that is shown instead of the sentence, until the next key or move

	SwitchLines func() tea.Cmd // goes to the line-by-line execution, or back

	wanted    []pane.Name // nil leaves the choice to the trace
	narration *Narration
	focus     pane.Name
	zoom      pane.Name
	scroll    map[pane.Name]int
	toggled   map[pane.Name]bool // by a key: shown though not wanted, or the reverse
	out       int                // engine frames that the user has moved out; see pane.Opening

	playing *time.Time // when autoplay began, or nil; the address identifies its ticks
	faster  int        // doublings of autoplay's usual pace
	arrival *arrival   // nil unless something moves
	target  target     // what n and N look for
}

// New returns a stepper at the first event.
func New(t *timeline.Timeline) *Stepper {
	s := &Stepper{scroll: map[pane.Name]int{}, toggled: map[pane.Name]bool{}}
	s.Load(t)
	return s
}

// Load shows another trace, from the same event if it has that many.
func (s *Stepper) Load(t *timeline.Timeline) {
	s.Timeline, s.Panes = t, pane.New(t)
	s.Seek(s.Event)
}

// Seek goes to an event, or as near as there is one, and stops autoplay.
func (s *Stepper) Seek(event int) {
	s.playing = nil
	s.show(event)
}

func (s *Stepper) show(event int) {
	s.Event, s.Remark, s.out, s.arrival = max(min(event, s.last()), -1), "", 0, nil
	// Panes follow the event again; the narration stays where it is being read.
	read := s.scroll[pane.Narration]
	clear(s.scroll)
	s.scroll[pane.Narration] = read
}

func (s *Stepper) last() int { return s.Timeline.Len() - 1 }

// Want chooses the panes, the most important first. With none, the stepper
// shows every pane that has something to show.
func (s *Stepper) Want(panes ...pane.Name) {
	s.wanted, s.focus, s.zoom = panes, "", ""
	clear(s.toggled)
}

// Position says where the stepper is, for a header.
func (s *Stepper) Position(c screen.Canvas) string {
	if s.Timeline.Len() == 0 {
		return ""
	}
	position := screen.Fact(c, "event", timeline.Number(s.frame(c).Event+1)+"/"+timeline.Number(s.Timeline.Len()))
	if s.Board != nil && s.narration.Event == s.Event {
		position = "" // it matters only once the learner has left the beat's own event
	}
	if s.Timeline.Trace().Summary.Outcome == "" {
		position = c.Theme.Paint(theme.Warning, "⚠ cut off") + "   " + position
	}
	if s.playing != nil {
		position = c.Theme.Paint(theme.Accent, fmt.Sprintf("▶ %d/s", s.perSecond())) + "   " + position
	}
	return position
}

// Update takes the mouse and its own messages.
func (s *Stepper) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	switch msg := msg.(type) {
	case tea.MouseMsg:
		return s.mouse(c, msg)
	case tickMsg:
		return screen.Do(s.tick(msg))
	case frameMsg:
		return screen.Do(s.nextFrame(c, msg))
	case screen.InputMsg:
		s.arrival, s.Remark = nil, ""
	}
	return screen.Next{}
}

// View draws the panes, with the sentence and the scrubber beneath.
func (s *Stepper) View(c screen.Canvas) []string {
	frame := s.frame(c)
	parts := text.Paint(c.Theme, frame.Draw(s.layout(c).Compose(func(slot pane.Slot) []text.Line { return s.draw(c, slot) })))
	if inner := max(c.Width-2, 0); !s.activeNarration().Asks || s.Remark != "" {
		parts = append(parts, text.Indent(" ", s.sentence(c, inner))...)
		if s.hasScrubber(c) {
			parts = append(parts, " "+s.Panes.Scrubber(frame.Event, inner).Paint(c.Theme))
		}
	}
	return parts
}

// hasScrubber is false for a lesson on a small screen, whose code needs the row more.
func (s *Stepper) hasScrubber(c screen.Canvas) bool { return s.Board == nil || c.Height > 24 }

func (s *Stepper) sentence(c screen.Canvas, width int) []string {
	rows := sentenceRows(c)
	switch {
	case s.Remark != "":
		return text.Block(text.Wrap(c.Theme.Highlight(theme.Strong, s.Remark), width), width, rows)
	case s.Reported:
		return text.Paint(c.Theme, s.Panes.Sentence(s.frame(c).Event, width, rows))
	}
	return text.Paint(c.Theme, s.Panes.Status(s.frame(c).Event, width, rows))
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
	if event != s.Event {
		view = pane.View{Focus: view.Focus} // on the way, every pane follows the event
	}
	return s.Panes.Draw(slot.Name, event, slot.W, slot.H, view)
}

func (s *Stepper) viewOf(name pane.Name) pane.View {
	return pane.View{Focus: name == s.focus, Scroll: s.scroll[name], Line: s.activeNarration().Line, Engine: s.engineOpening()}
}

func (s *Stepper) layout(c screen.Canvas) pane.Layout { return s.arrange(c, s.zoom) }

func (s *Stepper) arrange(c screen.Canvas, zoom pane.Name) pane.Layout {
	plan, height := pane.Plan{Panes: s.chosen(), Zoom: zoom}, max(c.Height-sentenceRows(c), 0)
	if s.hasScrubber(c) {
		height = max(height-1, 0)
	}
	if s.Board != nil && zoom == "" {
		return s.Board.Arrange(plan.Panes, c.Width, height)
	}
	plan.Spare = slices.DeleteFunc(s.Panes.Extras(), func(name pane.Name) bool {
		return s.toggled[name] || name == pane.Code && s.toggled[pane.Engine]
	})
	return s.Panes.Arrange(plan, c.Width, height)
}

// Switch shows another execution of the same scenario, at the event that best matches from.
func (s *Stepper) Switch(t *timeline.Timeline, from timeline.State) {
	s.Load(t)
	if s.Seek(t.Counterpart(from)); t.HasLines() {
		s.Remark = pane.SeparateExecution + " Press L to go back."
	}
}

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
	v.stepper.SwitchLines = func() tea.Cmd {
		v.stepper.Remark = "A saved trace can't be run again. To see lines and variables, record one with: reentry run --lines --json"
		return nil
	}
	return v
}

// Init implements [screen.Screen].
func (*Viewer) Init() tea.Cmd { return nil }

// Keys implements [screen.Screen].
func (v *Viewer) Keys(c screen.Canvas, press tea.KeyPressMsg) []screen.KeyGroup {
	keys := v.stepper.Keys(screen.Body(c), press)
	keys.Title = "Trace"
	return []screen.KeyGroup{keys}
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
		screen.Header(c, v.title, interrupt, screen.Fact(c, "collector", v.stepper.Timeline.Collector()), v.stepper.Position(c)),
		v.stepper.View(body),
		screen.Footer(c, slices.Concat(v.stepper.Hints(body), v.stepper.MoreHints())...))
}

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
