package source

import "regexp"

// A browser runs neither TypeScript nor Go, and their parsers would add too much to the download.

var exportKeyword = regexp.MustCompile(`\bexport\s+(?:default\s+)?`)

func asScript(_, text string) (script string, ok bool) {
	return exportKeyword.ReplaceAllString(text, ""), true
}

func inGo(string) map[string]string { return nil }
