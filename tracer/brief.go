package tracer

import (
	"bytes"
	"strconv"
)

// parseBrief parses a memo hit or a finalizer in exactly the form that Write uses.
// A long trace is mostly those, and this is ten times as fast as package json.
func parseBrief(line []byte) (e Event, ok bool) {
	skip := func(prefix string) (found bool) {
		line, found = bytes.CutPrefix(line, []byte(prefix))
		return found
	}
	// What it does not take is left in line, and fails the match at the end.
	take := func(takes func(byte) bool) []byte {
		n := 0
		for n < len(line) && takes(line[n]) {
			n++
		}
		taken := line[:n]
		line = line[n:]
		return taken
	}
	ok = true
	number := func(key string, absent int) int {
		if !skip(key) {
			return absent
		}
		digits := take(func(c byte) bool { return '0' <= c && c <= '9' })
		n, err := strconv.Atoi(string(digits))
		ok = ok && err == nil && (digits[0] != '0' || len(digits) == 1)
		return n
	}

	switch {
	case skip(`{"kind":"memo_hit"`):
		e.Kind = MemoHit
	case skip(`{"kind":"finalized"`):
		e.Kind = Finalized
	default:
		return Event{}, false
	}
	if e.Run = number(`,"run":`, NoRun); skip(`,"step":"`) {
		e.Step = string(take(func(c byte) bool { return !needsEscape(rune(c)) }))
		ok = ok && skip(`"`)
	}
	e.Repeat, e.Line = number(`,"repeat":`, 0), number(`,"line":`, 0)
	e.Goroutine, e.Micros = number(`,"goroutine":`, 0), number(`,"us":`, 0)
	return e, ok && string(line) == "}"
}
