// Package bundle uses esbuild to turn a file and its imports into one script with
// no types. The file comes from the options, since it may be unsaved, and the rest
// come from disk. Every error is a [*js.SyntaxError].
package bundle

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dop251/goja/file"
	"github.com/evanw/esbuild/pkg/api"

	"reentry/sim/js"
)

// ForGoja is a [js.Bundler]. It refuses packages.
func ForGoja(opts js.Options) (js.Bundle, error) {
	b := newBuilder(opts)
	b.forGoja = true
	made, err := b.output(b.build(api.FormatESModule, map[string]bool{"import-meta": false}))
	// This is how esbuild's stand-in for require fails. A catch could hide that, so require is read first.
	const noRequire = "throw Error('Dynamic require of"
	made.Code = strings.Replace(made.Code, noRequire, "require; "+noRequire, 1)
	return made, err
}

// A Node is a bundle for Node. Packages stay outside it, named by their paths.
type Node struct {
	js.Bundle
	*js.Survey
	IsModule bool   // and not CommonJS
	Entry    string // the file's absolute path
	SDKs     []SDK  // sorted
}

// An SDK is one import of Inngest's SDK.
type SDK struct {
	Dir        string // of the file that imports it
	Path, Edge string // of "inngest" and "inngest/edge"; empty if not found
	Required   bool
}

// olderSyntax leaves out what Node has and goja's parser lacks.
var olderSyntax = map[string]bool{"async-generator": false, "for-await": false}

// ForNode bundles and surveys a program.
func ForNode(opts js.Options) (*Node, error) {
	b, format := newBuilder(opts), api.FormatESModule
	built := b.build(format, nil)
	if b.isCommonJS(built) {
		format = api.FormatCommonJS
		built = b.build(format, nil)
	}
	made, err := b.output(built)
	if err != nil {
		return nil, err
	}
	survey, err := made.Survey()
	if err != nil { // survey the same program in older syntax, and run that only if its positions are needed
		older, _ := b.output(b.build(format, olderSyntax))
		if survey, err = older.Survey(); err != nil {
			return nil, err
		}
		if opts.Lines {
			made = older
		} else {
			survey.Probes, survey.NearMiss = nil, nil
		}
	}
	slices.SortFunc(b.sdks, func(a, b SDK) int { return cmp.Compare(a.Dir+a.Path, b.Dir+b.Path) })
	return &Node{made, survey, format == api.FormatESModule, b.entry, b.sdks}, nil
}

// ForOutline bundles a program for [js.Bundle.Outline], whichever host runs it.
func ForOutline(opts js.Options) (js.Bundle, error) {
	opts.Mocked = true // a client package need not be installed
	b := newBuilder(opts)
	return b.output(b.build(api.FormatESModule, olderSyntax))
}

// Imports is what a file imports, directly or not, as far as that can be followed.
type Imports struct {
	Files   []string // the user's other files, by absolute path
	Inngest bool
}

// Follow follows a file's imports, and runs nothing.
func Follow(opts js.Options) Imports {
	if !strings.Contains(opts.Source, "port") && !strings.Contains(opts.Source, "require") {
		return Imports{} // most files: no import, export or require
	}
	b := newBuilder(opts)
	b.build(api.FormatESModule, nil)
	slices.Sort(b.files)
	return Imports{slices.Compact(b.files), b.sdks != nil}
}

func newBuilder(opts js.Options) *builder {
	entry, _ := filepath.Abs(cmp.Or(opts.Path, opts.File, "script.js")) // if it fails, so does the build
	if target, err := filepath.EvalSymlinks(entry); err == nil {
		entry = target // as esbuild will name it, if an import leads back to it
	}
	return &builder{entry: entry, source: opts.Text(), onDisk: opts.Path != "", mocked: opts.Mocked}
}

// These match a source map up to the line of its first mapping, and up to the end of its last.
var (
	firstMapping = regexp.MustCompile(`(\n  "mappings": ";*);`)
	lastMapping  = regexp.MustCompile(`\n  "mappings": "[^"]*`)
)

func (b *builder) output(built api.BuildResult) (js.Bundle, error) {
	made := js.Bundle{Source: b.source}
	if len(built.Errors) > 0 {
		return made, b.explain(rootCause(built))
	}
	for _, output := range built.OutputFiles {
		switch filepath.Ext(output.Path) {
		case ".js":
			made.Code = string(output.Contents)
		case ".map":
			made.SourceMap = output.Contents
		}
	}
	// The reader drops a mapping to the very start of a file, so one before the code makes all columns count from 1.
	if !b.forGoja {
		made.SourceMap = firstMapping.ReplaceAll(made.SourceMap, []byte("${1}AAAC;"))
	}
	// It also finds nothing past the last mapping, and refuses the empty map of a file with only types.
	made.SourceMap = lastMapping.ReplaceAll(made.SourceMap, []byte("${0};AAAA"))
	return made, nil
}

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
