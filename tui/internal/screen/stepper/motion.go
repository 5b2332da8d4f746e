package stepper

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/motion"
)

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
