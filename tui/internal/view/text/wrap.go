package text

import (
	"strings"
	"unicode/utf8"
)

// Chinese and Japanese break between any two characters, except that a line
// starts with nothing that closes and ends with nothing that opens.
const (
	closers = ",.;:!?)]}%’”…‥、。，．；：！？）］｝〉》」』】〕〗〙・ー々ゝゞヽヾ〜～％" +
		"ぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮヵヶ"
	openers = "([{‘“（［｛〈《「『【〔〖〘"
)

// Wrap breaks s into lines of at most width cells, at its own line breaks and
// between words. A word that is too long is split. Paint carries over a break.
func Wrap(s string, width int) []string {
	if width <= 0 {
		return nil
	}
	var lines []string
	for line := range strings.SplitSeq(s, "\n") {
		for {
			end := lineEnd(line, width)
			lines = append(lines, Truncate(strings.TrimRight(line[:end], " "), width))
			if line = trimIndent(line[end:]); blank(line) {
				lines[len(lines)-1] += line
				break
			}
		}
	}
	return carryPaint(lines)
}

// Hang wraps s to width behind a marker, such as a bullet, and indents the
// further lines to match.
func Hang(marker, s string, width int) []string {
	return Indent(marker, Wrap(s, max(width-Width(marker), 1)))
}

// Indent puts a marker before the first line and as many spaces before the rest.
func Indent(marker string, lines []string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = marker + line
		marker = Spaces(Width(marker))
	}
	return indented
}

// lineEnd returns how many bytes of s make its first line.
func lineEnd(s string, width int) int {
	var (
		column, lastBreak int
		afterLast         int // the end of the last character, before any style that follows
		last              rune
		lastCells         int
		started           bool // past the indentation
	)
	for i := 0; i < len(s); {
		size, cells := next(s[i:])
		if cells > 0 {
			r, _ := utf8.DecodeRuneInString(s[i:])
			if started && mayBreak(last, r, lastCells > 1 || cells > 1) {
				lastBreak = afterLast
			}
			if column > 0 && column+cells > width {
				if lastBreak > 0 {
					return lastBreak
				}
				return afterLast
			}
			column, last, lastCells, started = column+cells, r, cells, started || r != ' '
		}
		if s[i] != escape {
			afterLast = i + size
		}
		i += size
	}
	return len(s)
}

func mayBreak(before, after rune, wide bool) bool {
	switch {
	case before == ' ':
		return false // the break is before the spaces
	case after == ' ':
		return !strings.ContainsRune(openers, before)
	}
	return wide && !strings.ContainsRune(closers, after) && !strings.ContainsRune(openers, before)
}

func blank(s string) bool {
	for len(s) > 0 {
		size, cells := next(s)
		if cells > 0 {
			return false
		}
		s = s[size:]
	}
	return true
}

// trimIndent drops the spaces that s starts with, but not the styles among them.
func trimIndent(s string) string {
	styles := ""
	for len(s) > 0 && (s[0] == ' ' || s[0] == escape) {
		size, _ := next(s)
		if s[0] == escape {
			styles += s[:size]
		}
		s = s[size:]
	}
	return styles + s
}

// carryPaint closes the styles open at the end of each line, and opens them
// again on the next.
func carryPaint(lines []string) []string {
	open := ""
	for i, line := range lines {
		line = open + line
		open = ""
		rest := line
		if at := strings.LastIndex(rest, reset); at >= 0 {
			rest = rest[at+len(reset):]
		}
		for at := strings.IndexByte(rest, escape); at >= 0; at = strings.IndexByte(rest, escape) {
			size, _ := next(rest[at:])
			open, rest = open+rest[at:at+size], rest[at+size:]
		}
		if open != "" {
			line += reset
		}
		lines[i] = line
	}
	return lines
}
