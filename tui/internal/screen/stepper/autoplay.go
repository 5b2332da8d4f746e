package stepper

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/view/motion"
)

// A player is the state of autoplay. It has a timer only while it plays.
type player struct {
	current *playback
	faster  int // doublings of the usual pace
}

// A playback is one period of playing. Its address identifies its ticks.
type playback struct{ started time.Time }

type tickMsg struct{ of *playback }

const (
	usualPace        = 2 // events a second
	slowest, fastest = -1, 14
	shortestTick     = time.Second / 32
)

func (p *player) playing() bool { return p.current != nil }

func (p *player) stop() { p.current = nil }

func (p *player) perSecond() int { return usualPace << (p.faster - slowest) >> -slowest }

// stride returns the time between ticks and the events that each passes. A long
// trace is played by skipping, since frames cannot come much faster.
func (p *player) stride() (wait time.Duration, events int) {
	each := time.Second / time.Duration(p.perSecond())
	wait = max(each, shortestTick)
	return wait, int(wait / each)
}

func (p *player) next() tea.Cmd {
	wait, _ := p.stride()
	tick := tickMsg{p.current}
	return tea.Tick(wait, func(time.Time) tea.Msg { return tick })
}

func (s *Stepper) togglePlay() tea.Cmd {
	if s.player.playing() || s.timeline.Len() == 0 {
		s.player.stop()
		return nil
	}
	if s.event == s.last() {
		s.show(0)
	}
	s.player.current = &playback{time.Now()}
	return s.player.next()
}

func (s *Stepper) tick(msg tickMsg) tea.Cmd {
	if msg.of != s.player.current {
		return nil
	}
	wait, events := s.player.stride()
	if s.show(s.event + events); s.event == s.last() {
		s.player.stop()
		return nil
	}
	if wait < motion.EventTime { // too fast for a move to be seen
		return s.player.next()
	}
	return tea.Batch(s.PlayFrom(s.event-1, motion.EventTime), s.player.next())
}
