package text

import (
	"strings"

	"reentry/tui/internal/theme"
)

// Block returns the first lines, in exactly height lines of width cells.
func Block(lines []string, width, height int) []string {
	block := make([]string, max(height, 0))
	for i := range block {
		if i < len(lines) {
			block[i] = Fit(lines[i], width)
		} else {
			block[i] = Spaces(width)
		}
	}
	return block
}

// Beside joins blocks from left to right. Each is as wide as its first line,
// and one that is shorter than the others is padded below.
func Beside(blocks ...[]string) []string {
	height := 0
	for _, block := range blocks {
		height = max(height, len(block))
	}
	joined := make([]string, height)
	parts := make([]string, len(blocks))
	for row := range joined {
		for i, block := range blocks {
			if row < len(block) {
				parts[i] = block[row]
			} else if len(block) > 0 {
				parts[i] = Spaces(Width(block[0]))
			}
		}
		joined[row] = strings.Join(parts, "")
	}
	return joined
}

// Overlay returns base with a block drawn over its middle. The block must be no
// larger than base.
func Overlay(base, block []string) []string {
	if len(base) == 0 || len(block) == 0 {
		return base
	}
	width, inner := Width(base[0]), Width(block[0])
	left, top := (width-inner)/2, (len(base)-len(block))/2
	covered := append([]string(nil), base...)
	for i, line := range block {
		under := base[top+i]
		covered[top+i] = Cut(under, 0, left) + line + Cut(under, left+inner, width)
	}
	return covered
}

// A Box is a rounded border, with a cell of padding left and right.
type Box struct {
	Title   string // in the top border; it may be painted
	Note    string // in the bottom border, on the right
	Focused bool
}

// Inside returns the room for content in a box of this size. One that is too
// small for a border has none, and is all content.
func Inside(width, height int) (innerWidth, innerHeight int) {
	if !bordered(width, height) {
		return max(width, 0), max(height, 0)
	}
	return width - 4, height - 2
}

func bordered(width, height int) bool { return width >= 5 && height >= 3 }

// Draw returns the box around lines, in exactly height lines of width cells.
func (b Box) Draw(t theme.Theme, lines []string, width, height int) []string {
	innerWidth, innerHeight := Inside(width, height)
	content := Block(lines, innerWidth, innerHeight)
	if !bordered(width, height) {
		return content
	}
	edge, heading := theme.Border, theme.Title
	if b.Focused {
		edge, heading = theme.Running, theme.Accent
	}
	title, note := label(t, heading, b.Title, width), label(t, theme.Dim, b.Note, width)
	side := t.Paint(edge, "│")

	box := make([]string, 0, height)
	box = append(box, t.Paint(edge, "╭─")+title+t.Paint(edge, Repeat("─", width-3-Width(title))+"╮"))
	for _, line := range content {
		box = append(box, side+" "+line+" "+side)
	}
	return append(box, t.Paint(edge, "╰"+Repeat("─", width-3-Width(note)))+note+t.Paint(edge, "─╯"))
}

func label(t theme.Theme, role theme.Role, s string, boxWidth int) string {
	if s = Truncate(s, boxWidth-6); s == "" {
		return ""
	}
	return " " + t.Highlight(role, s) + " "
}
