// Package text measures, cuts, wraps and frames text in terminal cells.
//
// Text from outside goes through [Safe] first. The other functions take text
// that is safe already, and may be painted by a theme. What is also written
// to a page is a [Line] of spans, and is painted last.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// TabWidth is the distance between tab stops.
const TabWidth = 4

// Safe returns s as one line that can do nothing to a terminal. Tabs become
// spaces. Line breaks, other controls, bidirectional overrides and bytes that
// are not UTF-8 are spelled as Go would, such as \n and \x1b.
func Safe(s string) string { return SafeAt(s, 0) }

// SafeAt is [Safe] for a piece of a line that starts at a column, from which
// the tab stops follow.
func SafeAt(s string, column int) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		_, size := utf8.DecodeRuneInString(s)
		shown := visible(s[:size], column)
		b.WriteString(shown)
		column += Width(shown)
		s = s[size:]
	}
	return b.String()
}

// SafeLines splits s at its line breaks, LF or CRLF, and makes each line [Safe].
func SafeLines(s string) []string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Safe(strings.TrimSuffix(line, "\r"))
	}
	return lines
}

func visible(char string, column int) string {
	switch r, _ := utf8.DecodeRuneInString(char); {
	case r == '\t':
		return Spaces(TabWidth - column%TabWidth)
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case len(char) == 1 && (r == utf8.RuneError || unicode.IsControl(r)):
		return fmt.Sprintf(`\x%02x`, char[0])
	case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp), r == '\ufeff':
		return fmt.Sprintf(`\u%04x`, r)
	}
	return char
}

const (
	escape = '\x1b'
	reset  = ansi.ResetStyle
)

// next measures what s starts with: a style sequence, or one character. It is
// the inner loop of every frame, so it knows only the sequences of a theme.
func next(s string) (size, cells int) {
	switch c := s[0]; {
	case c == escape:
		return max(strings.IndexByte(s, 'm')+1, 1), 0
	case c < utf8.RuneSelf:
		return 1, 1
	}
	r, size := utf8.DecodeRuneInString(s)
	if '─' <= r && r <= '◯' { // box drawing, blocks and shapes
		return size, 1
	}
	return size, ansi.StringWidthWc(s[:size])
}

// Width returns how many cells a line takes.
func Width(s string) int {
	width := 0
	for len(s) > 0 {
		size, cells := next(s)
		s, width = s[size:], width+cells
	}
	return width
}

// Widest returns the width of the widest line.
func Widest(lines []string) int {
	widest := 0
	for _, line := range lines {
		widest = max(widest, Width(line))
	}
	return widest
}

// Spaces returns n spaces, or none if n is negative.
func Spaces(n int) string { return Repeat(" ", n) }

// Repeat returns s n times, or nothing if n is negative.
func Repeat(s string, n int) string { return strings.Repeat(s, max(n, 0)) }

// Truncate returns s if it fits in width cells, and otherwise its start and an
// ellipsis.
func Truncate(s string, width int) string {
	switch {
	case width <= 0:
		return ""
	case Width(s) <= width:
		return s
	}
	return Cut(s, 0, width-1) + "…"
}

// Fit returns s in exactly width cells: truncated, or padded on the right.
func Fit(s string, width int) string {
	if short := width - Width(s); short >= 0 {
		return s + Spaces(short)
	}
	return Truncate(s, width)
}

// FitRight is [Fit] with the padding on the left.
func FitRight(s string, width int) string {
	return Fit(Spaces(width-Width(s))+s, width)
}

// Center is [Fit] with the padding on both sides.
func Center(s string, width int) string {
	return Fit(Spaces((width-Width(s))/2)+s, width)
}

// Spread returns a line of width cells with left and right at its ends. If both
// do not fit, left is truncated.
func Spread(left, right string, width int) string {
	room := width - Width(right) - 1
	if right == "" || room < 1 {
		return Fit(left, width)
	}
	return Fit(left, room) + " " + right
}

// Cut returns the cells of s from one column up to another, with their paint.
// Half of a wide character becomes a space.
func Cut(s string, from, to int) string {
	if to <= from {
		return ""
	}
	var b strings.Builder
	column, painted := 0, false
	for len(s) > 0 {
		size, cells := next(s)
		if column >= to && (cells > 0 || s[0] == escape) {
			break
		}
		switch end := column + cells; {
		case s[0] == escape:
			b.WriteString(s[:size])
			painted = s[:size] != reset
		case column >= from && end <= to && (end > from || from == 0): // an accent stays with its letter
			b.WriteString(s[:size])
		default:
			b.WriteString(Spaces(min(end, to) - max(column, from)))
		}
		s, column = s[size:], column+cells
	}
	if painted {
		b.WriteString(reset)
	}
	return b.String()
}
