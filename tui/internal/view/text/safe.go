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
	if printableASCII(s) {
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

func printableASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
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
	case len(char) == 1:
		return char
	case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp), r == '\ufeff':
		return fmt.Sprintf(`\u%04x`, r)
	}
	return char
}
