package screen

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// A Keeper is a screen that one key must not end. While it is the first of the
// [Stack], q asks its question, whichever screen is on top.
type Keeper interface {
	AskToQuit() (title, message string)
}

var (
	leaveKey = Bind("y", "quit", "y", "Y", "q")
	stayKey  = Bind("n", "stay", "n", "N", "space", "pgdown", "pgup")
)

// A quitQuestion is the overlay that asks. A clicker's keys close it.
type quitQuestion struct{ *Reader }

func (quitQuestion) Keys() []KeyGroup { return []KeyGroup{{Bindings: []key.Binding{leaveKey}}} }

func (q quitQuestion) Update(c Canvas, msg tea.Msg) Next {
	switch press, _ := msg.(tea.KeyPressMsg); {
	case key.Matches(press, leaveKey):
		return Do(tea.Quit)
	case key.Matches(press, stayKey):
		return Pop(nil)
	}
	return q.Reader.Update(c, msg)
}

func (s *Stack) quit() Next {
	keeper, ok := s.screens[0].(Keeper)
	if !ok {
		return Do(tea.Quit)
	}
	title, message := keeper.AskToQuit()
	return Push(quitQuestion{Notice(title, message+"\n\nPress y to quit, or n to stay.")})
}
