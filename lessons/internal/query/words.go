// Package query is the small language that a lesson uses to describe a run: an [Events] finds an event, a
// [Figure] reads a value, and a [Condition] is true or false. docs/lessons.md has the grammar.
package query

import (
	"errors"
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
func parse[T any](text string, rule func(*words) (T, error)) (T, error) {
	var none T
	w, err := split(text)
	if err != nil {
		return none, err
	}
	parsed, err := rule(&w)
	if err == nil && len(w) > 0 {
		return none, fmt.Errorf("unexpected %s", w.describe())
	}
	return parsed, err
}

func split(text string) (words, error) {
	var all words
	for _, match := range wordPattern.FindAllStringSubmatch(text, maxWords+1) {
		w := word{field: fieldName(match[1]), operator: match[2], text: match[3]}
		if quote := w.text[0]; quote == '"' || quote == '\'' {
			var err error
			if w.text, err = unquote(w.text); err != nil {
				return nil, fmt.Errorf("bad quoting in %s", match[3])
			}
			w.quoted = true
		}
		all = append(all, w)
	}
	if len(all) > maxWords {
		return nil, fmt.Errorf("too long: the limit is %d words", maxWords)
	}
	return all, nil
}

func unquote(text string) (string, error) {
	if text[0] == '"' {
		return strconv.Unquote(text)
	}
	inner, closed := strings.CutSuffix(text[1:], "'")
	if !closed {
		return "", errors.New("no closing quote")
	}
	return inner, nil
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
