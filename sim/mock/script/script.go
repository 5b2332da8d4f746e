// Package script holds the JavaScript of the mock world, which the Node host runs, and
// packages.json, the table of what is known about each client package.
package script

import (
	"embed"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
)

// Files holds the scripts and the table.
//
//go:embed *.js packages.json
var Files embed.FS

// patterns has one pattern for the imports that are always replaced, and one for those that are replaced under mocks.
var patterns = sync.OnceValue(func() map[bool]*regexp.Regexp {
	var table []struct {
		Imports []string
		Always  bool
	}
	text, _ := Files.ReadFile("packages.json")
	if err := json.Unmarshal(text, &table); err != nil {
		panic(err)
	}
	var always, all []string
	for _, entry := range table {
		if all = append(all, entry.Imports...); entry.Always {
			always = append(always, entry.Imports...)
		}
	}
	whole := func(names []string) *regexp.Regexp { return regexp.MustCompile("^(" + strings.Join(names, "|") + ")$") }
	return map[bool]*regexp.Regexp{false: whole(always), true: whole(all)}
})

// Replaces reports whether an import gets a stand-in.
func Replaces(specifier string, mocked bool) bool { return patterns()[mocked].MatchString(specifier) }
