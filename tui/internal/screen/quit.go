package screen

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// A QuitConfirmer is a screen that a single key must not close. While it is the first of the
// [Stack], q asks its question, whichever screen is on top.
type QuitConfirmer interface {
	AskToQuit() (title, message string)
}

var (
	leaveKey = Bind("y", "quit", "y", "Y", "q")
	stayKey  = Bind("n", "stay", "n", "N", "space", "pgdown", "pgup")
)

// A quitQuestion is the overlay that asks. The keys of a presentation remote close it.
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
