package screen

import (
	"github.com/charmbracelet/colorprofile"

	"reentry/tui/internal/view/theme"
)

// A Look decides the theme: the one that the user chose, or else the one that
// suits the terminal.
type Look struct {
	Chosen  theme.Theme // the zero Theme is no choice
	NoColor bool        // NO_COLOR is set
	ASCII   bool
	Motion  bool

	light   bool
	profile colorprofile.Profile
}

func (l *Look) palette() theme.Theme {
	switch {
	case l.NoColor || l.profile == colorprofile.ASCII:
		return theme.None
	case l.Chosen != theme.Theme{}:
		return l.Chosen
	case l.profile == colorprofile.ANSI:
		return theme.Basic
	case l.light:
		return theme.Light
	}
	return theme.Dark
}

func (l *Look) menu() Screen {
	if l.NoColor {
		return Notice("Theme", "NO_COLOR is set, so themes are turned off. Unset it to choose one.")
	}
	item := func(t theme.Theme, suits string) Item {
		return Item{Label: t.Name(), Detail: suits, Current: t == l.palette(), Answer: func() { l.Chosen = t }}
	}
	return NewMenu("Theme", []Item{
		item(theme.Dark, "for a dark terminal"),
		item(theme.Light, "for a light terminal"),
		item(theme.Contrast, "for a projector"),
		item(theme.Basic, "the terminal's own colors"),
		item(theme.None, "no color"),
	})
}
