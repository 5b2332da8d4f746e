package text

import (
	"slices"
	"strings"

	"reentry/tui/internal/view/theme"
)

// A Span is safe text with what it means. A terminal, a page and a handout each
// decide how that looks.
type Span struct {
	Text   string
	Role   theme.Role
	Under  theme.Role // shows where Role leaves the look open, as a background does
	Anchor Anchor
}

// An Anchor marks cells that a move starts from or goes to, wherever a layout puts them.
type Anchor uint8

// The anchors. A move goes from the last row with an Origin to the first with a Target.
const (
	NoAnchor Anchor = iota
	Origin
	Target
)

// A Line is spans from left to right. Its methods do what the functions of the
// same name do to a string, and leave the line as it is.
type Line []Span

// In returns safe text as a line in one role.
func In(role theme.Role, s string) Line { return Line{{Text: s, Role: role}} }

// Bare returns safe text as a line with no role.
func Bare(s string) Line { return Line{{Text: s}} }

// String returns the text alone.
func (l Line) String() string { return l.Paint(theme.Theme{}) }

// Paint returns the line for a terminal.
func (l Line) Paint(t theme.Theme) string {
	var b strings.Builder
	for _, span := range l {
		b.WriteString(t.Highlight(span.Under, t.Paint(span.Role, span.Text)))
	}
	return b.String()
}

// Paint returns lines for a terminal or, in the zero theme, their text alone.
func Paint(t theme.Theme, lines []Line) []string {
	painted := make([]string, len(lines))
	for i, line := range lines {
		painted[i] = line.Paint(t)
	}
	return painted
}

// Over returns the line with a background role under its own.
func (l Line) Over(role theme.Role) Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].Under = role
	}
	return l
}

// Anchor returns the line with an anchor on all its cells.
func (l Line) Anchor(anchor Anchor) Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].Anchor = anchor
	}
	return l
}

// Width is [Width].
func (l Line) Width() (width int) {
	for _, span := range l {
		width += Width(span.Text)
	}
	return width
}

// Cut is [Cut].
func (l Line) Cut(from, to int) (cut Line) {
	for _, span := range l {
		width := Width(span.Text)
		if span.Text = Cut(span.Text, max(from, 0), to); span.Text != "" {
			cut = append(cut, span)
		}
		from, to = from-width, to-width
	}
	return cut
}

// Truncate is [Truncate].
func (l Line) Truncate(width int) Line {
	if l.Width() <= width {
		return l
	}
	return append(l.Cut(0, width-1), Span{Text: Repeat("…", min(width, 1))})
}

// Fit is [Fit].
func (l Line) Fit(width int) Line {
	if short := width - l.Width(); short >= 0 {
		return append(slices.Clip(l), Span{Text: Spaces(short)})
	}
	return l.Truncate(width)
}

// Hang is [Hang].
func (l Line) Hang(marker Line, width int) (lines []Line) {
	rest, column := l.String(), 0
	for _, row := range Wrap(rest, max(width-marker.Width(), 1)) {
		spaces := max(strings.Index(rest, row), 0) // those dropped at the break
		column, rest = column+spaces, rest[min(spaces+len(row), len(rest)):]
		lines = append(lines, slices.Concat(marker, l.Cut(column, column+Width(row))))
		column, marker = column+Width(row), Bare(Spaces(marker.Width()))
	}
	return lines
}
