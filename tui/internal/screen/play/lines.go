package play

import "strings"

// A lineMap follows the lines of a text into an edited version of it, so that
// what a run found stays beside its code while lines are added above.
type lineMap struct {
	before, after int // how many lines each version has
	head, tail    int // how many are alike at the start, and at the end
}

func mapLines(before, after string) lineMap {
	old, now := strings.Split(before, "\n"), strings.Split(after, "\n")
	m := lineMap{before: len(old), after: len(now)}
	shorter := min(m.before, m.after)
	for m.head < shorter && old[m.head] == now[m.head] {
		m.head++
	}
	for m.head+m.tail < shorter && old[m.before-1-m.tail] == now[m.after-1-m.tail] {
		m.tail++
	}
	return m
}

// follow returns where a line is now, or 0 if that cannot be told.
func (m lineMap) follow(line int) int {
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
