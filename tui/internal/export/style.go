package export

import (
	_ "embed"
	"fmt"
	"strings"
	"unicode/utf8"

	"reentry/assets"
	"reentry/tui/internal/text"
)

// A piece is some text of a line and its CSS classes. A wide character is a
// piece of its own, so that the page can give it exactly two cells.
type piece [2]string

type hue struct {
	name  string
	color assets.Color
}

func hues(p assets.Palette) []hue {
	return []hue{
		{"paper", p.Background}, {"line", p.CurrentLine}, {"chosen", p.Selection}, {"ink", p.Text}, {"dim", p.Dim}, {"edge", p.Border},
		{"red", p.Red}, {"orange", p.Orange}, {"yellow", p.Yellow}, {"green", p.Green}, {"cyan", p.Cyan}, {"blue", p.Blue}, {"purple", p.Purple},
	}
}

//go:embed web/beat.css
var beatStyle string

// Style returns the style sheet for a [Beat]. It follows the system's light or dark setting.
func Style() string {
	css := variables(assets.Dark) + "@media (prefers-color-scheme: light), print {" + variables(assets.Light) + "}" + hueClasses()
	for width := narrowColumns; width <= mostColumns; width += widthStep {
		css += fmt.Sprintf(".w%[1]d{width:%[1]dch}", width)
	}
	return css + beatStyle
}

// variables declares a palette to CSS.
func variables(p assets.Palette) string {
	css := ":root{"
	for _, h := range hues(p) {
		css += fmt.Sprintf("--%s:%s;", h.name, hex(h.color))
	}
	return css + "}"
}

func hueClasses() string {
	css := ""
	for _, h := range hues(assets.Dark) {
		css += fmt.Sprintf(".%[1]s{color:var(--%[1]s)}.on-%[1]s{background:var(--%[1]s)}", h.name)
	}
	return css
}

// pieces gives each span the classes of its roles, which go by name so that the
// page can swap in the light palette.
func pieces(line text.Line) []piece {
	found := []piece{}
	add := func(part, classes string) {
		if last := len(found) - 1; last >= 0 && found[last][1] == classes {
			found[last][0] += part
		} else if part != "" {
			found = append(found, piece{part, classes})
		}
	}
	for _, span := range line {
		classes, start := strings.TrimSpace(span.Under.Classes()+" "+span.Role.Classes()), 0
		for at, r := range span.Text {
			if char := string(r); r >= utf8.RuneSelf && text.Width(char) > 1 {
				add(span.Text[start:at], classes)
				found, start = append(found, piece{char, classes + " wide"}), at+len(char)
			}
		}
		add(span.Text[start:], classes)
	}
	return found
}
