package source

import (
	"errors"
	"regexp"
	"strings"
)

// A Swap replaces some code with other code.
type Swap struct {
	old *regexp.Regexp
	new string
}

var piece = regexp.MustCompile(`(\w+)|(["'])|[^\s;]`)

// ParseSwap reads "OLD -> NEW". OLD matches whatever its spaces, line breaks,
// semicolons and kind of quotes.
func ParseSwap(text string) (Swap, error) {
	before, after, found := strings.Cut(text, " -> ")
	var parts []string
	for _, match := range piece.FindAllStringSubmatch(before, -1) {
		switch {
		case match[1] != "":
			parts = append(parts, `\b`+match[1]+`\b`)
		case match[2] != "":
			parts = append(parts, `["']`)
		default:
			parts = append(parts, regexp.QuoteMeta(match[0]))
		}
	}
	if !found || len(parts) == 0 {
		return Swap{}, errors.New(`a swap is "old code -> new code"`)
	}
	old, err := regexp.Compile(strings.Join(parts, `[\s;]*`))
	return Swap{old, strings.TrimSpace(after)}, err
}

// Apply makes the swap wherever it fits, and keeps the numbers of the lines after it.
func (s Swap) Apply(text string) (swapped string, fits bool) {
	var out strings.Builder
	done, owed := 0, 0 // line breaks that were swapped out, which are safe only beside another
	copyTo := func(end int) {
		if between := text[done:end]; strings.Contains(between, "\n") {
			out.WriteString(strings.Replace(between, "\n", strings.Repeat("\n", owed+1), 1))
			owed = 0
		} else {
			out.WriteString(between)
		}
	}
	for _, match := range s.old.FindAllStringIndex(text, -1) {
		copyTo(match[0])
		out.WriteString(s.new)
		done, owed = match[1], owed+strings.Count(text[match[0]:match[1]], "\n")
	}
	copyTo(len(text))
	return out.String(), done > 0
}
