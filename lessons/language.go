package lessons

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A Language is one that a course's programs are written in.
type Language string

// The languages, as a pack and the command line write them.
const (
	Go         Language = "go"
	JavaScript Language = "js"
)

var languages = []Language{Go, JavaScript}

// ParseLanguage reads a language's short or full name, in any case.
func ParseLanguage(name string) (Language, error) {
	for _, l := range languages {
		if strings.EqualFold(name, string(l)) || strings.EqualFold(name, l.Name()) {
			return l, nil
		}
	}
	return "", fmt.Errorf("the language is %s or %s", Go, JavaScript)
}

// Name returns the language's name in prose.
func (l Language) Name() string { return map[Language]string{Go: "Go", JavaScript: "JavaScript"}[l] }

// Other returns the language that l is not.
func (l Language) Other() Language {
	if l == JavaScript {
		return Go
	}
	return JavaScript
}

// languageOf returns "" for a file that is not a program.
func languageOf(file string) Language {
	return map[string]Language{".go": Go, ".js": JavaScript, ".ts": JavaScript}[strings.ToLower(path.Ext(file))]
}

// withPrefixes returns some keys or kinds of block, and each of them for one language only: "js code".
func withPrefixes(names ...string) []string {
	return slices.Concat(names, each(names, Go.mark), each(names, JavaScript.mark))
}

// likeMarked returns the names to suggest for a typo. It includes names with a language prefix only if the
// typo has one.
func likeMarked(typo string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return strings.Contains(name, " ") && !strings.Contains(typo, " ")
	})
}

func (l Language) mark(name string) string { return string(l) + " " + name }

// in returns the entries for one language. Its expect lines add to the shared ones, and its other keys
// override them.
func (es entries) in(l Language) entries {
	all := es
	es.lines = slices.DeleteFunc(slices.Clone(es.lines), func(e entry) bool {
		return e.key != "expect" && len(all.all(l.mark(e.key))) > 0
	})
	for i, e := range es.lines {
		es.lines[i].key, es.lines[i].value = strings.TrimPrefix(e.key, l.mark("")), l.pick(e.value)
	}
	return es
}

// A half runs to the next bar or closing braces that are outside backticks.
const halfPattern = "\\s*(go|js):\\s*((?:`[^`]*`|[^`])*?)\\s*"

var (
	choicePattern = regexp.MustCompile(`(?i)\{\{` + halfPattern + `(?:\|` + halfPattern + `)?\}\}`)
	prefixPattern = regexp.MustCompile(`(?im)^\s*(go|js) \w+\s*:|\{\{\s*(go|js):`)
)

// pick replaces each {{go: text | js: text}} with the half for l.
func (l Language) pick(text string) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	return choicePattern.ReplaceAllStringFunc(text, func(choice string) string {
		for half := range slices.Chunk(choicePattern.FindStringSubmatch(choice)[1:], 2) {
			if strings.EqualFold(half[0], string(l)) {
				return half[1]
			}
		}
		return ""
	})
}

// baseLanguage returns the language that a lesson's shared keys are for. It is Go, unless a scenario
// replaces its file for Go.
func (l *loader) baseLanguage(blocks []block) Language {
	for _, b := range ofKind(blocks, "scenario") {
		if es := l.entries(b, scenarioKeys...); len(es.all("file")) > 0 && len(es.all(Go.mark("file"))) > 0 {
			return JavaScript
		}
	}
	return Go
}
