package export

import (
	"fmt"

	"reentry/assets"
)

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

// Style returns the style sheet for a [Beat]. It follows the system's light or dark setting.
func Style() string {
	css := variables(assets.Dark) + "@media (prefers-color-scheme: light), print {" + variables(assets.Light) + "}" + hueClasses()
	for _, width := range []int{narrowColumns, wideColumns} {
		css += fmt.Sprintf(".w%[1]d{width:%[1]dch}", width)
	}
	return css + source("beat.css")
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
