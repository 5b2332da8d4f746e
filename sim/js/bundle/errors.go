package bundle

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dop251/goja/file"
	"github.com/evanw/esbuild/pkg/api"

	"reentry/sim/js"
)

var unresolved = regexp.MustCompile(`^Could not resolve "(.*)"$`)

// brokenConfig matches the warnings with which esbuild drops the paths of a tsconfig.json.
var brokenConfig = regexp.MustCompile(`^(Cannot find base config file "\.|Non-relative path |Invalid pattern |Base config file .* forms cycle)`)

// rootCause prefers a mistake in a project's settings to the imports that fail because of it.
func rootCause(built api.BuildResult) api.Message {
	if !unresolved.MatchString(built.Errors[0].Text) {
		return built.Errors[0]
	}
	inJSON := func(m api.Message) bool { return m.Location != nil && filepath.Ext(m.Location.File) == ".json" }
	if i := slices.IndexFunc(built.Errors, inJSON); i >= 0 {
		return built.Errors[i]
	}
	if i := slices.IndexFunc(built.Warnings, func(m api.Message) bool { return brokenConfig.MatchString(m.Text) }); i >= 0 {
		return built.Warnings[i]
	}
	return built.Errors[0]
}

func (b *builder) explain(m api.Message) *js.SyntaxError {
	text, at := m.Text, m.Location
	if match := unresolved.FindStringSubmatch(text); match != nil {
		text = fmt.Sprintf("cannot import %q: there is no such file", match[1])
		if !strings.HasPrefix(match[1], ".") && !filepath.IsAbs(match[1]) {
			text = fmt.Sprintf("cannot import %q: no node_modules in or above the file's folder has it, "+
				"and no path of tsconfig.json. Run npm install in your project", match[1])
		}
	}
	if at == nil {
		return &js.SyntaxError{Text: text}
	}
	return js.SyntaxErrorAt(file.Position{Filename: at.File, Line: at.Line, Column: at.Column + 1}, filepath.Base(b.entry), text)
}
