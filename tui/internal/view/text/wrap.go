package text

import (
	"regexp"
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
		for more := true; more; {
			end := lineEnd(line, width)
			row, indent := Truncate(strings.TrimRight(line[:end], " "), width), indentation.FindString(line[end:])
			line = strings.ReplaceAll(indent, " ", "") + line[end+len(indent):] // the styles among the spaces stay
			if more = Width(line[:lineEnd(line, 1)]) > 0; !more {               // no character is left
				row += line
			}
			lines = append(lines, row)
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

var styleSequence = regexp.MustCompile("\x1b[^m]*m")
var indentation = regexp.MustCompile("^( |\x1b[^m]*m)*")

// carryPaint closes the styles open at the end of each line, and opens them
// again on the next.
func carryPaint(lines []string) []string {
	open := ""
	for i, line := range lines {
		line = open + line
		sinceReset := line[max(strings.LastIndex(line, reset), 0):]
		open = strings.Join(styleSequence.FindAllString(strings.TrimPrefix(sinceReset, reset), -1), "")
		if open != "" {
			line += reset
		}
		lines[i] = line
	}
	return lines
}
