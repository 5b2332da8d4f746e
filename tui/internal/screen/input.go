package screen

import (
	"slices"
	"strconv"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// A KeyGroup is one section of the help. One from [Group] also knows what its keys do.
type KeyGroup struct {
	Title    string
	Bindings []key.Binding
	commands []Command
}

// Bind returns a binding of keys, which the help shows with a label and what they do.
func Bind(label, does string, keys ...string) key.Binding {
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, does))
}

// When returns b, enabled only if ok.
func When(ok bool, b key.Binding) key.Binding {
	b.SetEnabled(ok)
	return b
}

// Short returns b with fewer words, for a footer.
func Short(b key.Binding, does string) key.Binding {
	b.SetHelp(b.Help().Key, does)
	return b
}

// Enabled returns the keys that work now.
func Enabled(keys ...key.Binding) []key.Binding {
	return slices.DeleteFunc(slices.Clone(keys), func(b key.Binding) bool { return !b.Enabled() })
}

// A Command is a key and its action.
type Command struct {
	binding key.Binding
	action  tea.Msg
}

// On returns the command that performs an action when a key is pressed.
func On[A Action](b key.Binding, action A) Command { return Command{b, action} }

// Group returns commands as a section of the help, so that the help lists the keys that work.
func Group(title string, commands ...Command) KeyGroup {
	group := KeyGroup{Title: title, commands: commands}
	for _, command := range commands {
		group.Bindings = append(group.Bindings, command.binding)
	}
	return group
}

// ActionFor returns the action of the first command that a key press matches, or nil.
func ActionFor(press tea.KeyPressMsg, groups ...KeyGroup) tea.Msg {
	for _, group := range groups {
		if i := slices.IndexFunc(group.commands, func(c Command) bool { return key.Matches(press, c.binding) }); i >= 0 {
			return group.commands[i].action
		}
	}
	return nil
}

// The keys of a list.
var (
	UpKey     = Bind("↑/k", "up", "up", "k")
	DownKey   = Bind("↓/j", "down", "down", "j")
	ChooseKey = Bind("enter", "choose", "enter", "space")
)

// ListKeys returns the keys that [Move] knows.
func ListKeys() []key.Binding {
	return []key.Binding{
		UpKey, DownKey, Bind("pgup", "page up", "pgup"), Bind("pgdn", "page down", "pgdown"),
		Bind("home", "to the top", "home"), Bind("end", "to the bottom", "end"),
	}
}

// Move returns where a key or the wheel takes position at, among count of them.
func Move(msg tea.Msg, at, count, page int) int {
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		at += Wheel(msg)
	case tea.KeyPressMsg:
		at += map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "pgdown": page, "home": -at, "end": count}[msg.String()]
	}
	return max(min(at, count-1), 0)
}

// Wheel returns -1 for a turn up, 1 for a turn down and 0 for one sideways.
func Wheel(msg tea.MouseWheelMsg) int {
	return map[tea.MouseButton]int{tea.MouseWheelUp: -1, tea.MouseWheelDown: 1}[msg.Button]
}

// Digit returns which of the first count things a key from 1 to 9 names.
func Digit(press tea.KeyPressMsg, count int) (index int, ok bool) {
	n, err := strconv.Atoi(press.Text)
	return n - 1, err == nil && 1 <= n && n <= count
}

// Shift moves a click, a drag or a turn of the wheel, for a component that is not
// drawn at the top left. It returns any other message as it is.
func Shift(msg tea.Msg, dx, dy int) tea.Msg {
	moved := func(m tea.Mouse) tea.Mouse { return tea.Mouse{X: m.X + dx, Y: m.Y + dy, Button: m.Button} }
	switch msg := msg.(type) {
	case tea.MouseClickMsg:
		return tea.MouseClickMsg(moved(msg.Mouse()))
	case tea.MouseWheelMsg:
		return tea.MouseWheelMsg(moved(msg.Mouse()))
	case tea.MouseMotionMsg:
		return tea.MouseMotionMsg(moved(msg.Mouse()))
	}
	return msg
}
