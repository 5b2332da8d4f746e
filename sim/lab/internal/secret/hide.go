package secret

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Set hides secrets. The nil Set has none.
type Set struct {
	all     []secret
	byStart [256][]secret // by the first byte, in any spelling
}

type secret struct{ label, text string }

func (s *Set) add(label, text string) {
	if len(text) < shortest || slices.ContainsFunc(s.all, func(known secret) bool { return known.text == text }) {
		return
	}
	s.all = append(s.all, secret{label, text})
	for _, form := range append(inBase64(text), text) {
		for _, start := range []byte{form[0], '%', '\\'} {
			s.byStart[start] = append(s.byStart[start], secret{label, form})
		}
	}
}

// Hide returns text with $NAME in the place of each secret, even one that is
// escaped for a URL or a string literal, or cut short by an ellipsis.
func (s *Set) Hide(text string) string {
	if s == nil || s.all == nil {
		return text
	}
	var hidden strings.Builder
	copied := 0
	for at := 0; at < len(text); at++ {
		label, longest := "", 0
		for _, candidate := range s.byStart[text[at]] {
			if length := candidate.lengthIn(text[at:]); length > longest {
				label, longest = candidate.label, length
			}
		}
		if longest > 0 {
			hidden.WriteString(text[copied:at] + label)
			copied, at = at+longest, at+longest-1
		}
	}
	if copied == 0 {
		return text
	}
	return hidden.String() + text[copied:]
}

// Reveal undoes [Set.Hide] for text that had whole values, unescaped.
func (s *Set) Reveal(text string) string {
	if s == nil {
		return text
	}
	for _, known := range slices.Backward(s.all) { // a value comes after its parts, and $KEY_2 before $KEY
		text = strings.ReplaceAll(text, known.label, known.text)
	}
	return text
}

// lengthIn returns how much of the start of text is the secret, or 0.
func (s secret) lengthIn(text string) int {
	const shortestCut = 4
	at := 0
	for matched := 0; matched < len(s.text); {
		rest := text[at:]
		if taken, of := spelled(rest, s.text[matched:]); taken > 0 {
			at, matched = at+taken, matched+of
			continue
		}
		// The cut may fall inside an escape. The start of a URL is no secret: its parts are matched by themselves.
		if cut := strings.Index(rest[:min(len(rest), len(`\u000…`))], "…"); matched >= shortestCut && !strings.Contains(s.text, "://") &&
			(cut == 0 || cut > 0 && (rest[0] == '%' || rest[0] == '\\')) {
			return at + cut
		}
		return 0
	}
	return at
}

// spelled returns how many bytes at the start of text spell how many at the start of want.
func spelled(text, want string) (taken, of int) {
	switch {
	case text == "":
		return 0, 0
	case text[0] == '%' && len(text) >= 3:
		if b, err := strconv.ParseUint(text[1:3], 16, 8); err == nil && byte(b) == want[0] {
			return 3, 1
		}
	case text[0] == '\\':
		const deepest = 8 // JSON inside JSON doubles the backslashes
		slashes := leadingSlashes(text[:min(len(text), deepest)])
		if want[0] == '\\' {
			return slashes, min(slashes, leadingSlashes(want))
		}
		wanted, size := utf8.DecodeRuneInString(want)
		if r, _, tail, err := strconv.UnquoteChar(text[slashes-1:], 0); err == nil && r == wanted {
			return len(text) - len(tail), size
		}
		if slashes < len(text) && text[slashes] == want[0] && strings.IndexByte(`"'/`, want[0]) >= 0 {
			return slashes + 1, 1
		}
	}
	if text[0] == want[0] || text[0] == '+' && want[0] == ' ' {
		return 1, 1
	}
	return 0, 0
}

func leadingSlashes(text string) int { return len(text) - len(strings.TrimLeft(text, `\`)) }
