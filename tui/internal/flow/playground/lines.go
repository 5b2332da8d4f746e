package playground

import "strings"

// A LineMap maps the lines of a text to an edited version of it, so that a
// finding stays beside its code when lines are added above.
type LineMap struct {
	before, after int // how many lines each version has
	head, tail    int // how many are equal at the start, and at the end
}

// MapLines compares two versions of a text.
func MapLines(before, after string) LineMap {
	old, now := strings.Split(before, "\n"), strings.Split(after, "\n")
	m := LineMap{before: len(old), after: len(now)}
	shorter := min(m.before, m.after)
	for m.head < shorter && old[m.head] == now[m.head] {
		m.head++
	}
	for m.head+m.tail < shorter && old[m.before-1-m.tail] == now[m.after-1-m.tail] {
		m.tail++
	}
	return m
}

// Follow returns where a line is now, or 0 if that is unknown.
func (m LineMap) Follow(line int) int {
	switch {
	case line <= 0:
		return 0
	case line <= m.head || m.before == m.after:
		return line
	case line > m.before-m.tail:
		return line + m.after - m.before
	}
	return 0
}
