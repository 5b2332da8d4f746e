package lessons

import (
	"fmt"
	"path"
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

// languageOf returns "" for a file that is not a program.
func languageOf(file string) Language {
	return map[string]Language{".go": Go, ".js": JavaScript, ".ts": JavaScript}[strings.ToLower(path.Ext(file))]
}

// inEachLanguage returns the keys or kinds of block that are for one language: "js code".
func inEachLanguage(names ...string) []string {
	var marked []string
	for _, name := range names {
		for _, l := range languages {
			marked = append(marked, l.mark(name))
		}
	}
	return marked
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
		es.lines[i].key = strings.TrimPrefix(e.key, l.mark(""))
	}
	return es
}
