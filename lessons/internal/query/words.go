// Package query is the small language that a lesson uses to describe a run: an [Events] finds an event, a
// [Figure] reads a value, and a [Condition] is true or false. docs/lessons.md has the grammar.
package query

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A word is what stands between spaces: fetch, "two words" or step="a b".
type word struct {
	field, operator string // set if it is a filter
	text            string // without its quotes
	quoted          bool
}

var wordPattern = regexp.MustCompile(`(?:((?i:var)\.[\pL\pN_$]+|[A-Za-z_]+)(!=|!~|<=|>=|[=~<>]))?("(?:[^"\\]|\\.)*"|'[^']*'|\S+)`)

// This limits how deep a lesson pack's text can make the parser recurse.
const maxWords = 200

// words is what a parser has yet to read.
type words []word

// parse reads the whole of text with rule.
func parse[T any](text string, rule func(*words) (T, error)) (none T, _ error) {
	var all words
	for _, match := range wordPattern.FindAllStringSubmatch(text, maxWords+1) {
		inner, ok := unquote(match[3])
		if !ok {
			return none, fmt.Errorf("bad quoting in %s", match[3])
		}
		all = append(all, word{field: fieldName(match[1]), operator: match[2], text: inner, quoted: inner != match[3]})
	}
	if len(all) > maxWords {
		return none, fmt.Errorf("too long: the limit is %d words", maxWords)
	}
	parsed, err := rule(&all)
	if err == nil && len(all) > 0 {
		return none, fmt.Errorf("unexpected %s", all.describe())
	}
	return parsed, err
}

func unquote(text string) (inner string, ok bool) {
	switch text[0] {
	case '"':
		inner, err := strconv.Unquote(text)
		return inner, err == nil
	case '\'':
		return strings.CutSuffix(text[1:], "'")
	}
	return text, true
}

// keyword returns word i in lower case, or "" if it is quoted, a filter or not there.
func (w words) keyword(i int) string {
	if i >= len(w) || w[i].quoted || w[i].field != "" {
		return ""
	}
	return strings.ToLower(w[i].text)
}

func (w *words) next() word {
	first := (*w)[0]
	*w = (*w)[1:]
	return first
}

// take reads the next word if it is one of the keywords.
func (w *words) take(keywords ...string) bool {
	found := slices.Contains(keywords, w.keyword(0))
	if found {
		w.next()
	}
	return found
}

// describe names the next word for an error message.
func (w words) describe() string {
	if len(w) == 0 {
		return "the end of the line"
	}
	return strconv.Quote(w[0].field + w[0].operator + w[0].text)
}
