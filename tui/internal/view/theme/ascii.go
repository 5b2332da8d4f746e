package theme

import (
	"cmp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// standIns lists, for each ASCII character, the glyphs that it stands in for.
// Marks that appear side by side with different meanings are on different rows.
var standIns = map[byte]string{
	'+':  "╭╮╰╯┌┐└┘├┤┬┴┼┏┓┗┛╔╗╚╝✚",
	'-':  "─╌┄–—−▂▃",
	'=':  "━═≡▄▅",
	'|':  "│┃║▌▐▏▎▕",
	':':  "┆┊╎⋮░",
	'.':  "·┈∙",
	'~':  "…⋯≈",
	'_':  "▁␣",
	'*':  "●•★",
	'o':  "○◦",
	'O':  "◌◯◎◉",
	'@':  "◆↻↺",
	'%':  "◇▒",
	'#':  "■█▓▉▊▋▆▇▀▪",
	'0':  "□☐",
	'v':  "✓✔↓▼▾",
	'x':  "✗✘✕×",
	'!':  "⚠▲‼≠↯",
	'^':  "↑▴△",
	'>':  "→▶▸►›»❯⇒↳↪≥▷",
	'<':  "←◀◂◄‹«↵⏎≤◁",
	'"':  "“”‖",
	'\'': "‘’",
	'u':  "µ",
	'z':  "◷◔",
	' ':  "\u00a0",
}

var standInFor = sync.OnceValue(func() map[rune]string {
	table := map[rune]string{}
	for plain, glyphs := range standIns {
		for _, glyph := range glyphs {
			table[glyph] = string(plain)
		}
	}
	return table
})

// ASCII redraws s with ASCII alone, cell for cell. A character that has no
// stand-in becomes a question mark in each of its cells.
func ASCII(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r < utf8.RuneSelf {
			b.WriteRune(r)
		} else {
			b.WriteString(cmp.Or(standInFor()[r], strings.Repeat("?", ansi.StringWidthWc(string(r)))))
		}
	}
	return b.String()
}
