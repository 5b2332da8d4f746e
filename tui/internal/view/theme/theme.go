// Package theme paints text by what it means.
package theme

import (
	"cmp"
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
	opening  [roles]string
	backdrop string // set if the theme brings its own background
}

// The themes. Dark and Light leave the terminal's own background and plain
// text as they are; Contrast paints both. Basic uses the terminal's 16 colors,
// and None, for NO_COLOR, only bold and reverse.
var (
	Dark     = trueColor("dark", assets.Dark, "")
	Light    = trueColor("light", assets.Light, "")
	Contrast = trueColor("contrast", assets.Contrast, sgr(rgb(foreground, assets.Contrast.Text), rgb(background, assets.Contrast.Background)))
	Basic    = newTheme(styles{name: "basic"}, look.basic,
		map[Role]string{CurrentLine: sgr(bold), Selection: sgr(reverse)})
	None = newTheme(styles{name: "none"}, boldOrPlain,
		map[Role]string{CurrentLine: sgr(bold), Selection: sgr(reverse), Badge: sgr(reverse), Solid: sgr(reverse)})

	all = []Theme{Dark, Light, Contrast, Basic, None}
)

// Names lists what [Named] takes.
func Names() (names []string) {
	for _, t := range all {
		names = append(names, t.Name())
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
	return strings.ReplaceAll(underlay(t.styles.backdrop, frame), "\n", reset+"\n"+t.styles.backdrop)
}

func underlay(opening, line string) string {
	if opening == "" {
		return line
	}
	return opening + strings.ReplaceAll(line, reset, reset+opening) + reset
}

// newTheme gives each role the style for its look, unless it has one of its own in special.
func newTheme(s styles, styleOf func(look) string, special map[Role]string) Theme {
	for role, look := range looks {
		s.opening[role] = cmp.Or(special[Role(role)], styleOf(look))
	}
	return Theme{styles: &s}
}

func trueColor(name string, p assets.Palette, backdrop string) Theme {
	colors := p.Named()
	return newTheme(styles{name: name, backdrop: backdrop}, func(l look) string {
		if l.hue == plain {
			return sgr(l.attribute)
		}
		return sgr(l.attribute, rgb(foreground, colors[string(l.hue)]))
	}, map[Role]string{CurrentLine: sgr(rgb(background, p.CurrentLine)), Selection: sgr(rgb(background, p.Selection))})
}

func boldOrPlain(l look) string {
	if l.attribute == "" {
		return ""
	}
	return sgr(bold)
}

func rgb(layer string, c assets.Color) string {
	r, g, b := c.RGB()
	return fmt.Sprintf("%s;2;%d;%d;%d", layer, r, g, b)
}

func sgr(parameters ...string) string {
	parameters = slices.DeleteFunc(parameters, func(p string) bool { return p == "" })
	if len(parameters) == 0 {
		return ""
	}
	return "\x1b[" + strings.Join(parameters, ";") + "m"
}

// A Role is what a piece of text means, which decides how it looks.
type Role uint8

// The roles. CurrentLine, Selection and Solid are backgrounds, for [Theme.Highlight].
const (
	Text Role = iota
	Dim
	Border
	Title
	Accent
	Key   // a key's name in help
	Badge // a short label that stands out as a block

	Hit
	Miss
	Running
	Saved
	Interrupt
	Parked
	Leaked
	Finalized

	Good
	Bad
	Warning

	Strong
	Emphasis
	Code
	Link

	Keyword
	Type
	Function
	String
	Number
	Comment

	CurrentLine
	Selection
	Solid // a block in the color of the role above it

	roles
)

// A hue is a place in a palette, by the name that a page's style has for it.
type hue string

const (
	plain  hue = ""
	dim    hue = "dim"
	border hue = "edge"
	red    hue = "red"
	orange hue = "orange"
	yellow hue = "yellow"
	green  hue = "green"
	cyan   hue = "cyan"
	blue   hue = "blue"
	purple hue = "purple"
)

// Parameters of the SGR escape sequence.
const (
	bold       = "1"
	faint      = "2"
	italic     = "3"
	underline  = "4"
	reverse    = "7"
	foreground = "38"
	background = "48"
)

type look struct {
	hue       hue
	attribute string
}

var looks = [roles]look{
	Dim: {dim, ""}, Border: {border, ""}, Title: {plain, bold},
	Accent: {blue, bold}, Key: {blue, bold}, Badge: {blue, bold + ";" + reverse},

	Hit: {cyan, ""}, Miss: {orange, ""}, Running: {blue, ""}, Saved: {green, ""},
	Interrupt: {purple, ""}, Parked: {yellow, ""}, Leaked: {red, bold}, Finalized: {purple, ""},

	Good: {green, bold}, Bad: {red, bold}, Warning: {orange, bold},

	Strong: {plain, bold}, Emphasis: {plain, italic}, Code: {cyan, ""}, Link: {blue, underline},

	Keyword: {purple, ""}, Type: {cyan, ""}, Function: {blue, ""},
	String: {green, ""}, Number: {orange, ""}, Comment: {dim, ""},

	Solid: {plain, bold + ";" + reverse},
}

// basic is the look in a terminal's own colors. It keeps away from black,
// white and their bright forms, one of which is always the background.
func (l look) basic() string {
	return sgr(l.attribute, map[hue]string{
		dim: faint, border: faint, red: "31", orange: "33",
		yellow: "33", green: "32", cyan: "36", blue: "36", purple: "35",
	}[l.hue])
}

var (
	attributeClasses  = map[string]string{bold: "bold", italic: "italic"}
	backgroundClasses = map[Role]string{CurrentLine: "on-line", Selection: "on-chosen", Solid: "solid"}
)

// Classes returns the role's look as the CSS classes of a page.
func (r Role) Classes() string {
	return cmp.Or(backgroundClasses[r], strings.TrimSpace(attributeClasses[looks[r].attribute]+" "+string(looks[r].hue)))
}
