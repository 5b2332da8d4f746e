package text

import (
	"slices"

	"reentry/tui/internal/view/theme"
)

// Block returns the first lines, in exactly height lines of width cells.
func Block(lines []string, width, height int) []string {
	block := make([]string, max(height, 0))
	copy(block, lines)
	for i, line := range block {
		block[i] = Fit(line, width)
	}
	return block
}

// FitLines is [Block] for lines of spans.
func FitLines(lines []Line, width, height int) []Line {
	block := make([]Line, height)
	copy(block, lines)
	for i, line := range block {
		block[i] = line.Fit(width)
	}
	return block
}

// Beside puts two blocks side by side, aligned at the top.
func Beside(left, right []string) []string {
	joined := Block(left, Widest(left), max(len(left), len(right)))
	for i, line := range Block(right, Widest(right), len(joined)) {
		joined[i] += line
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
	covered := slices.Clone(base)
	for i, line := range block {
		under := base[top+i]
		covered[top+i] = Cut(under, 0, left) + line + Cut(under, left+inner, width)
	}
	return covered
}

// A Box is a rounded border, with a cell of padding left and right.
type Box struct {
	Title   string // in the top border; it may be painted
	Detail  Line   // after the title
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

// Draw is [Box.Frame] for a terminal, around lines that may be painted.
func (b Box) Draw(t theme.Theme, lines []string, width, height int) []string {
	return Paint(t, b.Frame(Verbatim(lines), width, height))
}

// Verbatim wraps lines that are already painted, so that they can be mixed with others.
func Verbatim(painted []string) []Line {
	lines := make([]Line, len(painted))
	for i, line := range painted {
		lines[i] = Bare(line)
	}
	return lines
}

// Frame returns the box around lines, in exactly height lines of width cells.
func (b Box) Frame(lines []Line, width, height int) []Line {
	innerWidth, innerHeight := Inside(width, height)
	content := FitLines(lines, innerWidth, innerHeight)
	if !bordered(width, height) {
		return content
	}
	edge, heading := theme.Border, theme.Title
	if b.Focused {
		edge, heading = theme.Running, theme.Accent
	}
	title, note := label(slices.Concat(Bare(b.Title), b.Detail).Over(heading), width), label(Bare(b.Note).Over(theme.Dim), width)
	box := []Line{slices.Concat(In(edge, "╭─"), title, In(edge, Repeat("─", width-3-title.Width())+"╮"))}
	for _, line := range content {
		box = append(box, slices.Concat(In(edge, "│ "), line, In(edge, " │")))
	}
	return append(box, slices.Concat(In(edge, "╰"+Repeat("─", width-3-note.Width())), note, In(edge, "─╯")))
}

func label(l Line, boxWidth int) Line {
	if l = l.Truncate(boxWidth - 6); l.Width() == 0 {
		return nil
	}
	return slices.Concat(Bare(" "), l, Bare(" "))
}
