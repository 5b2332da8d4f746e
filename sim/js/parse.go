package js

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"
)

// A SyntaxError is the reason why a file cannot be loaded, and its position.
type SyntaxError struct {
	Line, Column int // from 1; 0 if the error is in an imported file, which Text then names
	Text         string

	atModuleSyntax bool // goja stopped at an import or an export
}

func (e *SyntaxError) Error() string {
	if e.Line == 0 {
		return e.Text
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Text)
}

// SyntaxErrorAt returns the error for a position in entry, or in a file that entry imports.
func SyntaxErrorAt(at file.Position, entry, text string) *SyntaxError {
	if at.Filename != entry {
		return &SyntaxError{Text: fmt.Sprintf("%s:%d:%d: %s", at.Filename, at.Line, at.Column, text)}
	}
	return &SyntaxError{Line: at.Line, Column: at.Column, Text: text}
}

// goja has no top-level await, so a file with one becomes the body of an async
// function. The head has no newline, which keeps the line numbers.
const (
	asyncHead = "(async () => {"
	asyncTail = "\n})()"
)

// A Tree is a parsed file.
type Tree struct {
	*ast.Program
	source  string
	Entry   string  // the file's name in positions
	Wrapped bool    // in asyncHead and asyncTail
	bundle  *module // nil if source is as the user wrote it

	hadExports bool // see parseUnbundled

	Workflow     ast.Expression // the function to drive; nil in a script
	WorkflowName string
	mentioned    *NearMiss // why a function that would be the workflow is not
}

// Parse bundles only a file that goja cannot read, so that the text of any other
// stays as written. Its error is a [*SyntaxError].
func Parse(opts Options) (*Tree, error) {
	name := cmp.Or(opts.File, defaultFile)
	if !slices.Contains([]string{".ts", ".mts", ".cts"}, strings.ToLower(filepath.Ext(name))) {
		switch tree, err := parseScript(name, Tree{source: opts.Text(), Entry: name}); {
		case err == nil:
			return tree, nil
		case !err.atModuleSyntax:
			return nil, err
		case opts.Bundler == nil:
			return parseUnbundled(name, opts.Text(), err)
		}
	}
	if opts.Bundler == nil {
		return nil, &SyntaxError{Text: needsBundler}
	}
	b, err := opts.Bundler(opts)
	if err != nil {
		return nil, err
	}
	return b.parse()
}

const needsBundler = "TypeScript and import need the installed reentry program, and export works here only before a named declaration"

var exportKeyword = regexp.MustCompile(`^(export(?:[ \t]+default)?)\s+(?:(?:async\s+)?function[\s*]+[\w$]|(?:class|const|let|var)\s)`)

// parseUnbundled blanks out each export keyword that the parser stops at, so positions stay the same.
func parseUnbundled(name, source string, err *SyntaxError) (*Tree, error) {
	for err.atModuleSyntax {
		lines := strings.Split(source, "\n")
		line := lines[err.Line-1]
		at := min(max(err.Column-1, 0), len(line))
		found := exportKeyword.FindStringSubmatch(line[at:])
		if found == nil {
			return nil, &SyntaxError{Line: err.Line, Column: err.Column, Text: needsBundler}
		}
		lines[err.Line-1] = line[:at] + strings.Repeat(" ", len(found[1])) + line[at+len(found[1]):]
		source = strings.Join(lines, "\n")
		var tree *Tree
		if tree, err = parseScript(name, Tree{source: source, Entry: name, hadExports: true}); err == nil {
			return tree, nil
		}
	}
	return nil, err
}

// IsModule reports whether the file has types, imports or exports.
func (t *Tree) IsModule() bool { return t.bundle != nil || t.hadExports }

func parseScript(name string, plain Tree) (*Tree, *SyntaxError) {
	wrapped := plain
	wrapped.Wrapped = true
	plainErr := plain.parse(name, plain.source)
	if plainErr == nil && len(references(plain.Program, "await")) == 0 {
		return &plain, nil
	}
	wrappedErr := wrapped.parse(name, asyncHead+plain.source+asyncTail)
	switch {
	case wrappedErr == nil && strings.Contains(plain.source, "await"):
		return &wrapped, nil
	case plainErr == nil:
		return &plain, nil
	case wrappedErr != nil && (plain.bundle != nil || wrappedErr.atModuleSyntax || strings.Contains(plain.lineText(plainErr.Line), "await")):
		return nil, wrappedErr
	}
	return nil, plainErr
}

func (t *Tree) parse(name, text string) *SyntaxError {
	var err error
	if t.Program, err = goja.Parse(name, text, parser.WithDisableSourceMaps); err != nil {
		return t.Explain(err)
	}
	if t.bundle != nil {
		t.File.SetSourceMap(t.bundle.sourceMap)
	}
	t.findWorkflow()
	return nil
}

var moduleSyntax = regexp.MustCompile(`^(import|export)\b`)

// Explain turns an error of goja's parser or compiler into a SyntaxError.
func (t *Tree) Explain(err error) *SyntaxError {
	var cause *goja.CompilerSyntaxError
	if !errors.As(err, &cause) || cause.File == nil {
		return &SyntaxError{Line: 1, Column: 1, Text: err.Error()}
	}
	if t.bundle != nil {
		cause.File.SetSourceMap(t.bundle.sourceMap)
		return SyntaxErrorAt(cause.File.Position(cause.Offset), t.Entry, cause.Message)
	}
	at := cause.File.Position(cause.Offset)
	if t.Wrapped && at.Line == 1 {
		at.Column = max(1, at.Column-len(asyncHead))
	}
	e := &SyntaxError{Line: min(at.Line, strings.Count(t.source, "\n")+1), Column: at.Column, Text: cause.Message}
	text := cause.File.Source()
	offset := min(max(0, cause.Offset), len(text))
	if strings.HasSuffix(text[:offset], "await ") {
		e.Text += ": await works only in an async function, or at the top level"
	}
	e.atModuleSyntax = moduleSyntax.MatchString(text[offset:])
	return e
}

func (t *Tree) lineText(line int) string {
	lines := strings.Split(t.source, "\n")
	return lines[min(line, len(lines))-1]
}

// Position returns a place in the user's source.
func (t *Tree) Position(at file.Idx) file.Position {
	return t.File.Position(int(at) - t.File.Base())
}

// Line returns 0 for a place in an imported file.
func (t *Tree) Line(at file.Idx) int {
	if position := t.Position(at); position.Filename == t.Entry {
		return position.Line
	}
	return 0
}

// WrittenName returns a variable's name in the user's source.
func (t *Tree) WrittenName(id *ast.Identifier) string {
	if t.bundle == nil {
		return id.Name.String()
	}
	t.File.SetSourceMap(nil) // for a position in the bundle
	defer t.File.SetSourceMap(t.bundle.sourceMap)
	return t.bundle.writtenName(id.Name.String(), t.Position(id.Idx))
}
