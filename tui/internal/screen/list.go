package screen

import (
	"strconv"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// The keys of a list.
var (
	UpKey     = Bind("↑/k", "up", "up", "k")
	DownKey   = Bind("↓/j", "down", "down", "j")
	ChooseKey = Bind("enter", "choose", "enter", "space")

	pageUpKey   = Bind("pgup", "page up", "pgup")
	pageDownKey = Bind("pgdn", "page down", "pgdown")
	firstKey    = Bind("home", "to the top", "home")
	lastKey     = Bind("end", "to the bottom", "end")
)

// ListKeys returns the keys that [Move] knows.
func ListKeys() []key.Binding {
	return []key.Binding{UpKey, DownKey, pageUpKey, pageDownKey, firstKey, lastKey}
}

// Move returns where a key or the wheel takes position at, among count of them.
func Move(msg tea.Msg, at, count, page int) int {
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		at += Wheel(msg)
	case tea.KeyPressMsg:
		switch {
		case key.Matches(msg, UpKey):
			at--
		case key.Matches(msg, DownKey):
			at++
		case key.Matches(msg, pageUpKey):
			at -= page
		case key.Matches(msg, pageDownKey):
			at += page
		case key.Matches(msg, firstKey):
			at = 0
		case key.Matches(msg, lastKey):
			at = count - 1
		}
	}
	return max(min(at, count-1), 0)
}

// Wheel returns -1 for a turn up, 1 for a turn down and 0 for one sideways.
func Wheel(msg tea.MouseWheelMsg) int {
	switch msg.Button {
	case tea.MouseWheelUp:
		return -1
	case tea.MouseWheelDown:
		return 1
	}
	return 0
}

// Window returns the first of count rows to show in height, so that row at is
// near the middle.
func Window(at, count, height int) int { return max(min(at-height/2, count-height), 0) }

// Digit returns which of the first count things a key from 1 to 9 names.
func Digit(press tea.KeyPressMsg, count int) (index int, ok bool) {
	n, err := strconv.Atoi(press.Text)
	return n - 1, err == nil && 1 <= n && n <= count
}

// Row returns a line of a list in width cells, marked if the cursor is on it.
func Row(t theme.Theme, line string, width int, selected bool) string {
	if !selected {
		return text.Fit("  "+line, width)
	}
	return t.Highlight(theme.Selection, text.Fit(t.Paint(theme.Accent, "▸ ")+line, width))
}

// Shift moves a mouse message, for a component that is not drawn at the top left.
// It returns any other message as it is.
func Shift(msg tea.Msg, dx, dy int) tea.Msg {
	mouse, ok := msg.(tea.MouseMsg)
	if !ok {
		return msg
	}
	moved := mouse.Mouse()
	moved.X, moved.Y = moved.X+dx, moved.Y+dy
	switch msg.(type) {
	case tea.MouseClickMsg:
		return tea.MouseClickMsg(moved)
	case tea.MouseWheelMsg:
		return tea.MouseWheelMsg(moved)
	case tea.MouseMotionMsg:
		return tea.MouseMotionMsg(moved)
	}
	return tea.MouseReleaseMsg(moved)
}
