package js

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"

	"reentry/tracer/textfile"
)

// A SyntaxError says where source stops being JavaScript that can run here.
type SyntaxError struct {
	Line, Column int // from 1; 0 if the fault is in an imported file, which Text then names
	Text         string

	atModuleSyntax bool // goja stopped at an import or an export
}

func (e *SyntaxError) Error() string { return withLine(e.Line, e.Text) }

func withLine(line int, text string) string {
	if line == 0 {
		return text
	}
	return fmt.Sprintf("line %d: %s", line, text)
}

func syntaxErrorAt(at file.Position, entry, text string) *SyntaxError {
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

// A syntaxTree is a parsed file.
type syntaxTree struct {
	*ast.Program
	source  string
	entry   string  // the file's name in positions
	wrapped bool    // in asyncHead and asyncTail
	bundle  *bundle // nil if source is as the user wrote it

	workflow     ast.Expression // the function to drive; nil in a script
	workflowName string
	mentioned    *nearMiss // why a function that would be the workflow is not
}

// parse leaves to goja alone what it can read, so that its text stays as written.
func parse(opts Options) (*syntaxTree, *SyntaxError) {
	name := cmp.Or(opts.File, "script.js")
	source := textfile.Clean(opts.Source)
	if rest, ok := strings.CutPrefix(source, "#!"); ok {
		source = "//" + rest
	}
	if !isTypeScript(name) {
		if tree, err := parseScript(name, syntaxTree{source: source, entry: name}); err == nil || !err.atModuleSyntax {
			return tree, err
		}
	}
	b, err := newBundle(name, opts.Path, source)
	if err != nil {
		return nil, err
	}
	return parseScript(bundleName, syntaxTree{source: b.code, entry: b.entry, bundle: b})
}

func parseScript(name string, plain syntaxTree) (*syntaxTree, *SyntaxError) {
	wrapped := plain
	wrapped.wrapped = true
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

func (t *syntaxTree) parse(name, text string) *SyntaxError {
	var err error
	if t.Program, err = goja.Parse(name, text, parser.WithDisableSourceMaps); err != nil {
		return t.explain(err)
	}
	if t.bundle != nil {
		t.File.SetSourceMap(t.bundle.sourceMap)
	}
	t.findWorkflow()
	return nil
}

var moduleSyntax = regexp.MustCompile(`^(import|export)\b`)

// explain turns an error of goja's parser or compiler into a SyntaxError.
func (t *syntaxTree) explain(err error) *SyntaxError {
	var cause *goja.CompilerSyntaxError
	if !errors.As(err, &cause) || cause.File == nil {
		return &SyntaxError{Line: 1, Column: 1, Text: err.Error()}
	}
	if t.bundle != nil {
		cause.File.SetSourceMap(t.bundle.sourceMap)
		return syntaxErrorAt(cause.File.Position(cause.Offset), t.entry, cause.Message)
	}
	at := cause.File.Position(cause.Offset)
	if t.wrapped && at.Line == 1 {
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

func (t *syntaxTree) lineText(line int) string {
	lines := strings.Split(t.source, "\n")
	return lines[min(line, len(lines))-1]
}

// position returns a place in the user's source.
func (t *syntaxTree) position(at file.Idx) file.Position {
	return t.File.Position(int(at) - t.File.Base())
}

// line returns 0 for a place in an imported file.
func (t *syntaxTree) line(at file.Idx) int {
	if position := t.position(at); position.Filename == t.entry {
		return position.Line
	}
	return 0
}

// writtenName returns a variable's name in the user's source.
func (t *syntaxTree) writtenName(id *ast.Identifier) string {
	if t.bundle == nil {
		return id.Name.String()
	}
	t.File.SetSourceMap(nil) // for a position in the bundle
	defer t.File.SetSourceMap(t.bundle.sourceMap)
	return t.bundle.writtenName(id.Name.String(), t.position(id.Idx))
}
