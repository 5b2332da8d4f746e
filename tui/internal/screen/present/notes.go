package present

import (
	"context"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/present/cue"
)

// Notes is the screen that the speaker sees.
type Notes struct {
	work     *screen.Work
	follower *cue.Follower
	now      func() time.Time

	news   cue.News // with the last cue that there was, if its presenter has gone
	err    error
	scroll int

	receiving screen.Task[cue.News]
	ticking   screen.Task[struct{}]
}

var (
	timerKey  = screen.Bind("r", "restart the timer", "r")
	scrollKey = screen.Bind("↑/↓", "scroll", "up", "down", "k", "j")
)

// NewNotes returns the screen, which follows whichever presenter moved last.
func NewNotes(work *screen.Work, follower *cue.Follower) *Notes {
	return &Notes{work: work, follower: follower, now: time.Now}
}

// Init implements [screen.Screen].
func (n *Notes) Init() tea.Cmd { return n.receiving.Start(n.work, n.follower.Next) }

// Keys implements [screen.Screen].
func (*Notes) Keys() []screen.KeyGroup {
	return []screen.KeyGroup{{Title: "Notes", Bindings: []key.Binding{nextKey, previousKey, scrollKey, timerKey}}}
}

// Update implements [screen.Screen].
func (n *Notes) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	if received, ok := n.receiving.Finished(msg); ok {
		if n.err = received.Err; n.err != nil {
			return screen.Next{}
		}
		n.receive(received.Value)
		return screen.Do(n.Init(), n.tick())
	}
	if ticked, ok := n.ticking.Finished(msg); ok && ticked.Err == nil {
		return screen.Do(n.tick())
	}
	press, _ := msg.(tea.KeyPressMsg)
	switch {
	case key.Matches(press, nextKey):
		n.follower.Ask(n.news.From, cue.Request{Turn: 1})
	case key.Matches(press, previousKey):
		n.follower.Ask(n.news.From, cue.Request{Turn: -1})
	case key.Matches(press, timerKey):
		n.follower.Ask(n.news.From, cue.Request{Began: n.now()})
	default:
		body := screen.Body(c)
		n.scroll = screen.Move(msg, n.scroll, len(n.lines(body))-body.Height+1, body.Height)
	}
	return screen.Next{}
}

func (n *Notes) receive(news cue.News) {
	last := n.news
	switch {
	case news.From == "":
		news.Cue = last.Cue
	case last.From == "" && news.Cue.Talk == last.Cue.Talk && news.Cue.Began.IsZero() && last.Cue.Next != "":
		// The presenter was restarted during the talk, and only the notes know when that began.
		news.Cue.Began = last.Cue.Began
		n.follower.Ask(news.From, cue.Request{Began: last.Cue.Began})
	}
	if news.Cue.Place != last.Cue.Place {
		n.scroll = 0
	}
	n.news = news
}

// tick redraws the screen at the timer's next second.
func (n *Notes) tick() tea.Cmd {
	if n.news.Cue.Began.IsZero() {
		n.ticking.Cancel()
		return nil
	}
	wait := time.Second - n.elapsed()%time.Second
	return n.ticking.Start(n.work, func(ctx context.Context) (struct{}, error) {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
		return struct{}{}, ctx.Err()
	})
}

func (n *Notes) elapsed() time.Duration {
	if n.news.Cue.Began.IsZero() {
		return 0
	}
	return max(n.now().Sub(n.news.Cue.Began), 0)
}
