package export

import (
	"fmt"
	"regexp"
	"strings"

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

// classes has the class for each parameter with which the dark theme paints.
// Going by name lets the page swap in the light palette.
var classes = func() map[string]string {
	classes := map[string]string{"1": "bold", "3": "italic"}
	for _, h := range hues(assets.Dark) {
		r, g, b := h.color.RGB()
		classes[fmt.Sprintf("38;2;%d;%d;%d", r, g, b)] = h.name
		classes[fmt.Sprintf("48;2;%d;%d;%d", r, g, b)] = "on-" + h.name
	}
	return classes
}()

var styleParameter = regexp.MustCompile(`[34]8;2;\d+;\d+;\d+|\d+`)

// pieces splits a line that the dark theme painted.
func pieces(line string) []piece {
	found, style := []piece{}, ""
	for i, part := range strings.Split(line, "\x1b[") {
		if i > 0 {
			var parameters string
			if parameters, part, _ = strings.Cut(part, "m"); parameters == "" {
				style = ""
			}
			for _, parameter := range styleParameter.FindAllString(parameters, -1) {
				style = strings.TrimSpace(style + " " + classes[parameter])
			}
		}
		start := 0
		for at, r := range part {
			if char := string(r); text.Width(char) > 1 {
				found = append(found, piece{part[start:at], style}, piece{char, style + " wide"})
				start = at + len(char)
			}
		}
		if start < len(part) {
			found = append(found, piece{part[start:], style})
		}
	}
	return found
}
