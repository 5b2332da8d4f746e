package js

import (
	"cmp"
	"encoding/json"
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
	"github.com/go-sourcemap/sourcemap"
)

// A Refusal is an error in how a program was asked to run, such as naming a function that it doesn't have.
type Refusal struct {
	Text    string
	Choices []string // the functions to choose from, if one must be chosen
}

func (r *Refusal) Error() string { return r.Text }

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

// A Bundle is a file and the user's other files that it imports, as one script with no types.
type Bundle struct {
	Code      string
	SourceMap []byte
	Source    string // of the file that imports the rest
}

// A Bundler returns a [*SyntaxError] if it fails. It is passed in, so that a build
// for the browser can leave it out.
type Bundler func(Options) (Bundle, error)

// A Tree is a parsed file or bundle.
type Tree struct {
	*ast.Program
	TopLevel *[]ast.Statement // of the file as it was written
	Entry    string           // the file's name in positions
	Wrapped  bool             // in asyncHead and asyncTail
	IsModule bool             // it has types, imports or exports

	Workflow     ast.Expression // the function to drive; nil in a script
	workflowName string
	nearMiss     *NearMiss

	source    string
	unmapped  *file.File          // gives positions in source
	sourceMap *sourcemap.Consumer // nil if source is as the user wrote it
	exports   map[string]string   // the name in source, by exported name

	declared map[string]declaration // at the top level, by the name in source
	own      map[string]declaration // those in the entry file, by the name that the user wrote
}

// Parse bundles only a file that goja cannot read, so that the text of any other
// stays as written. Its error is a [*SyntaxError].
func Parse(opts Options) (*Tree, error) {
	name := cmp.Or(opts.File, defaultFile)
	if !slices.Contains([]string{".ts", ".mts", ".cts"}, strings.ToLower(filepath.Ext(name))) {
		switch tree, err := parseScript(Tree{source: opts.Text(), Entry: name}); {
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
		if tree, err = parseScript(Tree{source: source, Entry: name, IsModule: true}); err == nil {
			return tree, nil
		}
	}
	return nil, err
}

// exportClause is how esbuild ends a module. goja has no such statement.
var exportClause = regexp.MustCompile(`\nexport (?:\{([^{}]*)\}|default (.*));\n$`)

// bundleName is the file, in stacks, of code that esbuild added.
const bundleName = LibraryPrefix + "bundle"

func (b Bundle) parse() (*Tree, error) {
	t := Tree{source: exportClause.ReplaceAllString(b.Code, "\n$2"), IsModule: true, exports: map[string]string{}}
	if clause := exportClause.FindStringSubmatch(b.Code); clause != nil {
		for export := range strings.SplitSeq(clause[1], ",") {
			local, public, _ := strings.Cut(strings.TrimSpace(export), " as ")
			t.exports[cmp.Or(public, local)] = local
		}
	}
	var files struct{ Sources, SourcesContent []string }
	sourceMap, err := sourcemap.Parse("", b.SourceMap)
	if err = cmp.Or(err, json.Unmarshal(b.SourceMap, &files)); err != nil {
		return nil, &SyntaxError{Text: "reading the source map: " + err.Error()}
	}
	t.sourceMap = sourceMap
	if i := slices.Index(files.SourcesContent, b.Source); i >= 0 {
		t.Entry = files.Sources[i]
		if resolved := file.ResolveSourcemapURL(bundleName, t.Entry); resolved != nil {
			t.Entry = resolved.String()
		}
	}
	tree, syntax := parseScript(t)
	if syntax != nil {
		return nil, syntax
	}
	return tree, nil
}

var (
	importStatement  = regexp.MustCompile(`(?m)^(?:import |export \* )[^;]*";$`)
	importExpression = strings.NewReplacer("import(", "impor_(", "import.meta", "impor_.meta")
)

// withoutImports hides the imports of packages, which goja cannot parse. Positions stay the same.
func (b Bundle) withoutImports() Bundle {
	b.Code = importExpression.Replace(importStatement.ReplaceAllStringFunc(b.Code, func(statement string) string {
		return strings.Repeat("\n", strings.Count(statement, "\n"))
	}))
	return b
}

func parseScript(plain Tree) (*Tree, *SyntaxError) {
	wrapped := plain
	wrapped.Wrapped = true
	plainErr := plain.parse(plain.source)
	if plainErr == nil && findName(plain.Program, "await") == nil {
		return &plain, nil
	}
	wrappedErr := wrapped.parse(asyncHead + plain.source + asyncTail)
	switch {
	case wrappedErr == nil && strings.Contains(plain.source, "await"):
		return &wrapped, nil
	case plainErr == nil:
		return &plain, nil
	case wrappedErr != nil && (plain.sourceMap != nil || wrappedErr.atModuleSyntax || strings.Contains(plain.lineText(plainErr.Line), "await")):
		return nil, wrappedErr
	}
	return nil, plainErr
}

func (t *Tree) parse(text string) *SyntaxError {
	name := t.Entry
	if t.sourceMap != nil {
		name = bundleName
	}
	var err error
	if t.Program, err = goja.Parse(name, text, parser.WithDisableSourceMaps); err != nil {
		return t.Explain(err)
	}
	t.File.SetSourceMap(t.sourceMap)
	t.unmapped, t.TopLevel = file.NewFile("", text, t.File.Base()), &t.Body
	if t.Wrapped {
		t.TopLevel = &All[*ast.BlockStatement](t.Program)[0].List
	}
	t.findDeclarations()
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
	if t.sourceMap != nil {
		cause.File.SetSourceMap(t.sourceMap)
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

// codePosition returns a place in the code that was parsed, which may be a bundle.
func (t *Tree) codePosition(at file.Idx) file.Position {
	return t.unmapped.Position(int(at) - t.unmapped.Base())
}

// writtenName returns a variable's name in the user's source. esbuild renames one that another file has too.
func (t *Tree) writtenName(id *ast.Identifier) (written string) {
	if t.sourceMap != nil {
		at := t.codePosition(id.Idx)
		_, written, _, _, _ = t.sourceMap.Source(at.Line, at.Column-1)
	}
	return cmp.Or(written, id.Name.String())
}
