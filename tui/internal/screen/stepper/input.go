package stepper

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/tracer"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/motion"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

// The keys that other screens share.
var (
	EventKey = screen.Bind("←/→", "one event (or h/l)", "left", "right", "h", "l")
	EndsKey  = screen.Bind("home/end", "first or last event", "home", "end")
	LinesKey = screen.Bind("L", "lines and variables", "L")
)

var (
	playKey    = screen.Bind(".", "autoplay", ".")
	runKey     = screen.Bind("]/[", "next or previous run", "]", "[")
	warningKey = screen.Bind("w/W", "next or previous warning", "w", "W")
	searchKey  = screen.Bind("/", "search for a step", "/")
	framesKey  = screen.Bind("T", "the stack at this event", "T")
	engineKey  = screen.Bind("E", "the engine's code", "E")
	outKey     = screen.Bind("o/O", "its caller, or back in", "o", "O")
	zoomKey    = screen.Bind("z", "zoom that pane", "z")
	unzoomKey  = screen.Bind("esc", "leave the zoom", "esc")
	paneKey    = screen.Bind("v", "view any pane", "v")
)

// Direction returns -1 for a key that goes backward, and 1 for any other.
func Direction(press tea.KeyPressMsg) int {
	if slices.Contains(strings.Fields("left h home up k pgup backspace shift+tab - [ D N O W"), press.String()) {
		return -1
	}
	return 1
}

// Keys returns the stepper's commands.
func (s *Stepper) Keys(c screen.Canvas, press tea.KeyPressMsg) screen.KeyGroup {
	by := Direction(press)
	return screen.Group(screen.More,
		screen.On(EventKey, func() tea.Cmd { return s.step(by) }),
		screen.On(EndsKey, func() { s.Seek(max(by*s.last(), 0)) }),
		screen.On(playKey, s.togglePlay),
		screen.On(screen.Bind("+/-", "faster or slower", "+", "=", "-"), func() { s.faster = max(min(s.faster+by, fastest), slowest) }),
		screen.On(runKey, func() { s.find(target{kind: tracer.Enter}, by) }),
		screen.On(warningKey, func() { s.find(target{kind: tracer.Warning}, by) }),
		screen.On(screen.Bind("f", "find a kind of event", "f"), s.kindMenu),
		screen.On(searchKey, s.searchPrompt),
		screen.On(screen.Bind("n/N", "next or previous match", "n", "N"), func() screen.Screen { return s.findAgain(by) }),
		screen.On(LinesKey, s.SwitchLines),
		screen.On(framesKey, func() { s.toggle(pane.Stack) }),
		screen.On(engineKey, func() { s.toggle(pane.Engine) }),
		screen.On(outKey, func() { s.moveOut(by) }),
		screen.On(screen.Bind("tab", "choose the next pane", "tab", "shift+tab"), func() { s.cycleFocus(c, by < 0) }),
		screen.On(screen.Bind("↑/↓", "scroll that pane (or k/j)", "up", "down", "k", "j"), func() { s.scrollBy(c, s.focused(c), by) }),
		screen.On(zoomKey, func() { s.toggleZoom(s.focused(c).Name) }),
		screen.On(screen.When(s.Zoomed(), unzoomKey), func() { s.zoom = "" }),
		screen.On(paneKey, func() screen.Screen { return s.paneMenu(c) }),
		screen.On(screen.Bind("s", "read a goroutine's stack", "s"), s.goroutineMenu))
}

func (s *Stepper) step(by int) tea.Cmd {
	from := s.Event
	s.Seek(from + by)
	return s.PlayFrom(from, motion.EventTime)
}

// UnhideHint returns the key that shows the panes that are out of sight, if any are.
func (s *Stepper) UnhideHint(c screen.Canvas) key.Binding {
	if s.zoom != "" {
		return screen.Short(unzoomKey, "unzoom")
	}
	hidden := len(s.layout(c).Hidden)
	return screen.When(hidden > 0, screen.Short(paneKey, fmt.Sprintf("%d more", hidden)))
}

// Hints returns the keys that a footer should name.
func (s *Stepper) Hints(c screen.Canvas) []key.Binding {
	return []key.Binding{
		s.UnhideHint(c),
		screen.Short(EventKey, "event"),
		screen.When(slices.Contains(s.chosen(), pane.Engine) && s.Timeline.HasEngine(), screen.Short(outKey, "frame")),
	}
}

// MoreHints returns the keys for a footer that has room to spare.
func (*Stepper) MoreHints() []key.Binding {
	return []key.Binding{
		screen.Short(framesKey, "stack"), screen.Short(engineKey, "engine"), playKey, screen.Short(runKey, "run"), screen.Short(warningKey, "warning"),
		screen.Short(searchKey, "search"), screen.Short(zoomKey, "zoom"),
	}
}

func (s *Stepper) mouse(c screen.Canvas, msg tea.MouseMsg) screen.Next {
	at := msg.Mouse()
	slot, overPane := s.layout(c).Hit(at.X, at.Y)
	_, click := msg.(tea.MouseClickMsg)
	_, drag := msg.(tea.MouseMotionMsg)
	switch wheel, turned := msg.(tea.MouseWheelMsg); {
	case turned && overPane:
		s.scrollBy(c, slot, screen.Wheel(wheel))
	case turned:
		s.Seek(s.Event + screen.Wheel(wheel))
	case click && overPane:
		return s.click(slot, at.Y-slot.Y)
	case (click || drag) && s.hasScrubber(c) && at.Y == c.Height-1 && at.X >= 0:
		s.Seek(s.Panes.EventAt(at.X-1, max(c.Width-2, 0)))
	}
	return screen.Next{}
}

// click focuses a pane. On its title it zooms, and on a goroutine it opens that.
func (s *Stepper) click(slot pane.Slot, row int) screen.Next {
	if s.focus = slot.Name; row == 0 {
		s.toggleZoom(slot.Name)
	} else if slot.Name == pane.Goroutines {
		if g, found := s.Panes.GoroutineAt(s.Event, slot.W, slot.H, s.viewOf(slot.Name), row); found {
			return screen.Push(stackReader(g))
		}
	}
	return screen.Next{}
}

// A target is what to jump to: a kind of event, or a step.
type target struct {
	kind tracer.Kind
	step string
}

// missing says that the trace has no such event.
func (t target) missing() string {
	switch t.kind {
	case "":
		return fmt.Sprintf(`No step in this trace has "%s" in its ID.`, text.Safe(t.step))
	case tracer.Enter:
		return "This trace has no run."
	case tracer.Warning:
		return "This trace has no warning."
	}
	return fmt.Sprintf("This trace has no %s event.", t.kind)
}

// search goes to the next target, and keeps it for findAgain.
func (s *Stepper) search(t target) {
	s.target = t
	s.find(t, 1)
}

// findAgain repeats the last search, or returns the prompt for a first one.
func (s *Stepper) findAgain(by int) screen.Screen {
	if s.target == (target{}) {
		return s.searchPrompt()
	}
	s.find(s.target, by)
	return nil
}

// find goes to the nearest target in a direction, wrapping around at the ends.
func (s *Stepper) find(t target, by int) {
	direction, end := timeline.Forward, -1
	if by < 0 {
		direction, end = timeline.Backward, s.Timeline.Len()
	}
	locate := func(from int) (int, bool) { return s.Timeline.Seek(from, direction, t.kind) }
	if t.kind == "" {
		locate = func(from int) (int, bool) { return s.Timeline.Search(from, direction, t.step) }
	}
	for _, from := range []int{s.Event, end} {
		if event, found := locate(from); found {
			s.Seek(event)
			return
		}
	}
	s.Remark = t.missing()
}

func (s *Stepper) kindMenu() screen.Screen {
	var items []screen.Item
	for _, kind := range s.Timeline.Kinds() {
		items = append(items, screen.Item{Label: string(kind), Current: kind == s.target.kind, Answer: func() { s.search(target{kind: kind}) }})
	}
	if len(items) == 0 {
		s.Remark = "There are no events yet."
		return nil
	}
	return screen.NewMenu("Find the next", items)
}

func (s *Stepper) searchPrompt() screen.Screen {
	const hint = "Type a step's ID, or part of it. Then n finds the next match, and N the previous one."
	return screen.NewPrompt("Search for a step", hint, func(typed string) (tea.Msg, error) {
		if typed == "" {
			return nil, nil
		}
		if _, found := s.Timeline.Search(s.Event, timeline.Forward, typed); !found {
			return nil, errors.New("no step has that in its ID")
		}
		return func() { s.search(target{step: typed}) }, nil
	})
}

// An arrival plays the way to the stepper's event. It changes only what is drawn: the
// stepper is at that event already, so a key acts as it would once the motion is over.
type arrival struct {
	script motion.Script
	began  time.Time
	frame  motion.Frame
}

type frameMsg struct {
	of  *arrival
	now time.Time
}

// PlayFrom plays the events after an earlier one, up to the current one, within a time limit.
func (s *Stepper) PlayFrom(event int, limit time.Duration) tea.Cmd {
	a := &arrival{script: motion.Between(s.Timeline, s.chosen(), event, s.Event, limit), began: time.Now()}
	first, moves := a.script.At(0)
	if !moves {
		return nil
	}
	a.frame, s.arrival = first, a
	return func() tea.Msg { return frameMsg{a, a.began} }
}

// nextFrame follows the clock, so a slow terminal drops frames and still finishes on time.
func (s *Stepper) nextFrame(c screen.Canvas, msg frameMsg) tea.Cmd {
	a := s.arrival
	if msg.of != a {
		return nil
	}
	frame, moves := a.script.At(msg.now.Sub(a.began))
	if !moves || !c.Motion {
		s.arrival = nil
		return nil
	}
	a.frame = frame
	return tea.Tick(motion.FrameTime, func(now time.Time) tea.Msg { return frameMsg{a, now} })
}

// frame returns what to draw: the current event, or a moment on the way to it.
func (s *Stepper) frame(c screen.Canvas) motion.Frame {
	if s.arrival != nil && c.Motion {
		return s.arrival.frame
	}
	return motion.Still(s.Event)
}

// A tickMsg moves autoplay on by some events.
type tickMsg struct {
	playing *time.Time
	events  int
}

const (
	usualPace        = 2 // events a second
	slowest, fastest = -1, 14
	shortestTick     = time.Second / 32
)

func (s *Stepper) perSecond() int { return usualPace << (s.faster - slowest) >> -slowest }

func (s *Stepper) eventTime() time.Duration { return time.Second / time.Duration(s.perSecond()) }

// nextTick skips events at a fast pace, since frames cannot come much faster.
func (s *Stepper) nextTick() tea.Cmd {
	wait := max(s.eventTime(), shortestTick)
	tick := tickMsg{s.playing, int(wait / s.eventTime())}
	return tea.Tick(wait, func(time.Time) tea.Msg { return tick })
}

func (s *Stepper) togglePlay() tea.Cmd {
	if s.playing != nil || s.Timeline.Len() == 0 {
		s.playing = nil
		return nil
	}
	if s.Event == s.last() {
		s.show(0)
	}
	s.playing = new(time.Now())
	return s.nextTick()
}

func (s *Stepper) tick(msg tickMsg) tea.Cmd {
	if msg.playing != s.playing {
		return nil
	}
	if s.show(s.Event + msg.events); s.Event == s.last() {
		s.playing = nil
		return nil
	}
	if s.eventTime() < motion.EventTime { // too fast for a move to be seen
		return s.nextTick()
	}
	return tea.Batch(s.PlayFrom(s.Event-1, motion.EventTime), s.nextTick())
}
