// Package glossary explains the terms and symbols that the course shows.
package glossary

import (
	"cmp"
	_ "embed"
	"regexp"
	"strings"
	"sync"
)

//go:embed glossary.txt
var source string

// An Entry is a term or a symbol, and its meaning in plain text.
type Entry struct {
	Name, Meaning string
	pattern       *regexp.Regexp
}

// All returns the entries, the most basic first.
var All = sync.OnceValue(func() (entries []Entry) {
	for line := range strings.Lines(source) {
		if fields := strings.Split(strings.TrimSpace(line), " | "); !strings.HasPrefix(line, "#") {
			pattern := regexp.MustCompile(`(?i)(^|\PL)(` + cmp.Or(fields[1], fields[0]) + ")")
			entries = append(entries, Entry{fields[0], fields[2], pattern})
		}
	}
	return entries
})

// Split divides the entries into those that appear in a text, and the others.
func Split(text string) (found, others []Entry) {
	for _, entry := range All() {
		if entry.pattern.MatchString(text) {
			found = append(found, entry)
		} else {
			others = append(others, entry)
		}
	}
	return found, others
}
