package theme

import (
	"strings"

	"reentry/assets"
)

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
	bold      = "1"
	faint     = "2"
	italic    = "3"
	underline = "4"
	reverse   = "7"
)

var looks = [roles]struct {
	hue       hue
	attribute string
}{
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

func (h hue) in(p assets.Palette) assets.Color {
	return map[hue]assets.Color{
		plain: p.Text, dim: p.Dim, border: p.Border, red: p.Red, orange: p.Orange,
		yellow: p.Yellow, green: p.Green, cyan: p.Cyan, blue: p.Blue, purple: p.Purple,
	}[h]
}

// basic is the hue among a terminal's own colors. It keeps away from black,
// white and their bright forms, one of which is always the background.
func (h hue) basic() string {
	return map[hue]string{
		dim: faint, border: faint, red: "31", orange: "33",
		yellow: "33", green: "32", cyan: "36", blue: "36", purple: "35",
	}[h]
}

var otherClasses = map[string]string{bold: "bold", italic: "italic"}

// Classes returns the role's look as the CSS classes of a page.
func (r Role) Classes() string {
	switch r {
	case CurrentLine:
		return "on-line"
	case Selection:
		return "on-chosen"
	case Solid:
		return "solid"
	}
	return strings.TrimSpace(otherClasses[looks[r].attribute] + " " + string(looks[r].hue))
}
