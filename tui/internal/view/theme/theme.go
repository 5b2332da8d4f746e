// Package theme paints text by what it means.
package theme

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"reentry/assets"
)

const reset = ansi.ResetStyle

// A Theme is a way to paint. It is small and comparable, so it is passed by
// value and can key a cache. The zero Theme writes no escape sequence at all.
type Theme struct {
	styles *styles
	ascii  bool
}

type styles struct {
	name     string
	palette  assets.Palette
	opening  [roles]string
	backdrop string // set if the theme brings its own background
}

// The themes. Dark and Light leave the terminal's own background and plain
// text as they are; Contrast paints both. Basic uses the terminal's 16 colors,
// and None, for NO_COLOR, only bold and reverse.
var (
	Dark     = trueColor("dark", assets.Dark, "")
	Light    = trueColor("light", assets.Light, "")
	Contrast = trueColor("contrast", assets.Contrast, sgr(foreground(assets.Contrast.Text), background(assets.Contrast.Background)))
	Basic    = basic()
	None     = colorless()

	all = []Theme{Dark, Light, Contrast, Basic, None}
)

// Names lists what [Named] takes.
func Names() []string {
	names := make([]string, len(all))
	for i, t := range all {
		names[i] = t.Name()
	}
	return names
}

// Named returns the theme with this name, in any letter case.
func Named(name string) (Theme, error) {
	i := slices.Index(Names(), strings.ToLower(name))
	if i < 0 {
		return Theme{}, fmt.Errorf("unknown theme %q: choose from %s", name, strings.Join(Names(), ", "))
	}
	return all[i], nil
}

// Name returns the theme's name, which is empty for the zero Theme.
func (t Theme) Name() string {
	if t.styles == nil {
		return ""
	}
	return t.styles.name
}

// Palette returns the colors that the theme is made from or, if it has none
// of its own, the dark ones. A page has to supply what a terminal would.
func (t Theme) Palette() assets.Palette {
	if t.styles == nil {
		return assets.Dark
	}
	return t.styles.palette
}

// WithASCII returns the theme with the ASCII pass of [Theme.Finish] on or off.
func (t Theme) WithASCII(on bool) Theme {
	t.ascii = on
	return t
}

// IsASCII reports whether [Theme.Finish] leaves only ASCII.
func (t Theme) IsASCII() bool { return t.ascii }

// Paint returns s, one line that is not yet painted, in the look of the role.
func (t Theme) Paint(role Role, s string) string {
	if t.styles == nil || s == "" || t.styles.opening[role] == "" {
		return s
	}
	return t.styles.opening[role] + s + reset
}

// Highlight lays a role under a line whose parts may be painted already. Pad
// the line first for a background that runs to the edge.
func (t Theme) Highlight(role Role, line string) string {
	if t.styles == nil || line == "" {
		return line
	}
	opening := t.styles.opening[role]
	if opening == sgr(reverse) {
		line = ansi.Strip(line) // reversed, each color would be a block of its own
	}
	return underlay(opening, line)
}

// Finish is the last pass over a whole frame, which lets everything before it
// draw with Unicode and leave the background alone.
func (t Theme) Finish(frame string) string {
	if t.ascii {
		frame = ASCII(frame)
	}
	if t.styles == nil || t.styles.backdrop == "" {
		return frame
	}
	lines := strings.Split(frame, "\n")
	for i, line := range lines {
		lines[i] = underlay(t.styles.backdrop, line)
	}
	return strings.Join(lines, "\n")
}

func underlay(opening, line string) string {
	if opening == "" {
		return line
	}
	return opening + strings.ReplaceAll(line, reset, reset+opening) + reset
}

func trueColor(name string, p assets.Palette, backdrop string) Theme {
	s := &styles{name: name, palette: p, backdrop: backdrop}
	for role, look := range looks {
		color := ""
		if look.hue != plain {
			color = foreground(look.hue.in(p))
		}
		s.opening[role] = sgr(look.attribute, color)
	}
	s.opening[CurrentLine] = sgr(background(p.CurrentLine))
	s.opening[Selection] = sgr(background(p.Selection))
	return Theme{styles: s}
}

func basic() Theme {
	s := &styles{name: "basic", palette: assets.Dark}
	for role, look := range looks {
		s.opening[role] = sgr(look.attribute, look.hue.basic())
	}
	s.opening[CurrentLine], s.opening[Selection] = sgr(bold), sgr(reverse)
	return Theme{styles: s}
}

func colorless() Theme {
	s := &styles{name: "none", palette: assets.Dark}
	for role, look := range looks {
		if look.attribute != "" {
			s.opening[role] = sgr(bold)
		}
	}
	s.opening[CurrentLine], s.opening[Selection], s.opening[Badge] = sgr(bold), sgr(reverse), sgr(reverse)
	s.opening[Solid] = sgr(reverse)
	return Theme{styles: s}
}

func foreground(c assets.Color) string { return "38;2;" + channels(c) }
func background(c assets.Color) string { return "48;2;" + channels(c) }

func channels(c assets.Color) string {
	r, g, b := c.RGB()
	return fmt.Sprintf("%d;%d;%d", r, g, b)
}

func sgr(parameters ...string) string {
	parameters = slices.DeleteFunc(parameters, func(p string) bool { return p == "" })
	if len(parameters) == 0 {
		return ""
	}
	return "\x1b[" + strings.Join(parameters, ";") + "m"
}
