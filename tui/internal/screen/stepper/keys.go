package stepper

import (
	"fmt"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/pane"
)

// The keys that [Step] knows.
var (
	EventKey = screen.Bind("←/→", "one event (or h/l)", "left", "right", "h", "l")
	EndsKey  = screen.Bind("home/end", "first or last event", "home", "end")
)

var (
	playKey = screen.Bind(".", "autoplay", ".")
	paceKey = screen.Bind("+/-", "faster or slower", "+", "=", "-")

	runKey     = screen.Bind("]/[", "next or previous run", "]", "[")
	warningKey = screen.Bind("w/W", "next or previous warning", "w", "W")
	kindKey    = screen.Bind("f", "find a kind of event", "f")
	searchKey  = screen.Bind("/", "search for a step", "/")
	againKey   = screen.Bind("n/N", "next or previous match", "n", "N")
	jumpKeys   = []key.Binding{runKey, warningKey, kindKey, searchKey, againKey}

	focusKey  = screen.Bind("tab", "choose the next pane", "tab", "shift+tab")
	scrollKey = screen.Bind("↑/↓", "scroll that pane (or k/j)", "up", "down", "k", "j")
	zoomKey   = screen.Bind("z", "zoom that pane", "z")
	unzoomKey = screen.Bind("esc", "leave the zoom", "esc")
	paneKey   = screen.Bind("v", "view any pane", "v")
	stackKey  = screen.Bind("s", "read a goroutine's stack", "s")
)

// Step returns where a key of [EventKey] or [EndsKey] leads from position at,
// among count of them.
func Step(press tea.KeyPressMsg, at, count int) (to int, moved bool) {
	switch press.String() {
	case "left", "h":
		return max(at-1, -1), true
	case "right", "l":
		return min(at+1, count-1), true
	case "home":
		return min(0, count-1), true
	case "end":
		return count - 1, true
	}
	return at, false
}

// Keys returns the stepper's part of the help.
func (s *Stepper) Keys() []screen.KeyGroup {
	return []screen.KeyGroup{{Title: screen.More, Bindings: slices.Concat(
		[]key.Binding{EventKey, EndsKey, playKey, paceKey}, jumpKeys, insideKeys,
		[]key.Binding{focusKey, scrollKey, zoomKey, screen.When(s.zoom != "", unzoomKey), paneKey, stackKey},
	)}}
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
		screen.When(slices.Contains(s.chosen(), pane.Engine) && s.timeline.HasEngine(), screen.Short(outKey, "frame")),
	}
}

// MoreHints returns the keys for a footer that has room to spare.
func (*Stepper) MoreHints() []key.Binding {
	return []key.Binding{
		screen.Short(framesKey, "stack"), screen.Short(engineKey, "engine"), playKey, screen.Short(runKey, "run"), screen.Short(warningKey, "warning"),
		screen.Short(searchKey, "search"), screen.Short(zoomKey, "zoom"),
	}
}
