// Package gofile turns a learner's Go file into a main package, and reports errors with the file's own
// line numbers.
package gofile

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Problem is one error in the file. It is the same type as lab.Problem.
type Problem = struct {
	Line, Column int // from 1; 0 where there is none
	Text         string
}

// The functions that can be run. If a file has several, the first in this list is run.
const (
	workflowFunc = "Workflow"
	PlainFunc    = "Main"
	EngineFunc   = "Engine"
)

// A File is a program that parses and has a function to run.
type File struct {
	name, source string
	positions    *token.FileSet
	tree         *ast.File
	entry        *ast.Ident // where that function is declared
	names        *types.Info
}

// Parse returns the file and the problems that show without a compiler. If there are any, the file can't be used.
func Parse(name, source string) (*File, []Problem) {
	f, err := parse(name, source)
	if failures, ok := errors.AsType[scanner.ErrorList](err); ok {
		first := failures[0] // the rest mostly follow from it
		if !f.tree.Package.IsValid() {
			first.Msg += ": a Go file begins with a line such as package order"
		}
		return nil, []Problem{{first.Pos.Line, first.Pos.Column, first.Msg}}
	}
	problems := append(f.checkImports(), f.refuseDirective("//go:embed ",
		"go:embed cannot be used, as the file is built without its neighbours: read them with os.ReadFile")...)
	if f.entry == nil {
		problems = append(problems, f.missingEntry())
	}
	// With no importer the type check fails, but it still distinguishes a package from a variable that shadows it.
	f.names = &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}, Scopes: map[ast.Node]*types.Scope{}}
	_, _ = (&types.Config{Error: func(error) {}}).Check("", f.positions, []*ast.File{f.tree}, f.names)
	return f, problems
}

// Entry returns the name of the function that source has to run, as far as it parses, or "".
func Entry(source string) string {
	f, _ := parse("", source)
	return cmp.Or(f.entry, &ast.Ident{}).Name
}

func parse(name, source string) (*File, error) {
	f := &File{name: name, source: source, positions: token.NewFileSet()}
	var err error
	f.tree, err = parser.ParseFile(f.positions, "", source, parser.ParseComments|parser.SkipObjectResolution)
	f.entry = cmp.Or(f.declared(workflowFunc), f.declared(PlainFunc), f.declared(EngineFunc))
	return f, err
}

// declared finds a function or variable of the package.
func (f *File) declared(name string) *ast.Ident {
	var declared []*ast.Ident
	for _, decl := range f.tree.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil {
			declared = append(declared, fn.Name)
		}
	}
	for _, spec := range f.variables() {
		declared = append(declared, spec.Names...)
	}
	if i := slices.IndexFunc(declared, func(id *ast.Ident) bool { return id.Name == name }); i >= 0 {
		return declared[i]
	}
	return nil
}

// variables returns the declarations of the package's variables.
func (f *File) variables() (found []*ast.ValueSpec) {
	for _, decl := range f.tree.Decls {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.VAR {
			for _, spec := range group.Specs {
				found = append(found, spec.(*ast.ValueSpec))
			}
		}
	}
	return found
}

// nodes returns the file's nodes of one type, each before those inside it.
func nodes[Node ast.Node](f *File) (found []Node) {
	for node := range ast.Preorder(f.tree) {
		if node, ok := node.(Node); ok {
			found = append(found, node)
		}
	}
	return found
}

var majorVersion = regexp.MustCompile(`/v\d+$`)

// packageOf returns the import path of the x in x.y, or "" if x is not a package. The type checker may skip
// an expression, so an x that it did not resolve counts as a package.
func (f *File) packageOf(use *ast.SelectorExpr) string {
	id, isName := use.X.(*ast.Ident)
	if _, isPackage := f.names.Uses[id].(*types.PkgName); !isName || !isPackage && f.names.Uses[id] != nil {
		return ""
	}
	for _, spec := range f.tree.Imports {
		if spec.Name != nil && spec.Name.Name == id.Name || spec.Name == nil && path.Base(majorVersion.ReplaceAllString(importPath(spec), "")) == id.Name {
			return importPath(spec)
		}
	}
	return ""
}

// importedName returns "fmt.Println" for that function, however its package was imported, and "" for a
// name that is not imported.
func (f *File) importedName(expr ast.Expr) string {
	if use, ok := expr.(*ast.SelectorExpr); ok && f.packageOf(use) != "" {
		return f.packageOf(use) + "." + use.Sel.Name
	}
	return ""
}

// imports reports whether the file imports a package whose path matches.
func (f *File) imports(paths list) bool {
	return slices.ContainsFunc(f.tree.Imports, func(spec *ast.ImportSpec) bool { return paths.MatchString(importPath(spec)) })
}

func (f *File) problemAt(node ast.Node, text string) Problem {
	at := f.positions.PositionFor(node.Pos(), false)
	return Problem{at.Line, at.Column, text}
}

var (
	makesConstant = listOf(`errors\.New fmt\.Errorf regexp\.MustCompile`)
	keepsState    = listOf(`(os|io/ioutil|path/filepath|net|expvar|flag|syscall|database|plugin|unsafe)(/.*)?`)
)

// IsStateless reports whether a run of the program leaves no state in its process: it has no package variable
// that could change, no init, and no access to the environment or to a socket.
func IsStateless(source string) bool {
	f, problems := Parse("", source)
	if len(problems) > 0 || f.declared("init") != nil || f.imports(keepsState) {
		return false
	}
	canChange := func(value ast.Expr) bool {
		call, isCall := value.(*ast.CallExpr)
		return !isCall || !makesConstant.MatchString(f.importedName(call.Fun))
	}
	return !slices.ContainsFunc(f.variables(), func(spec *ast.ValueSpec) bool {
		return len(spec.Values) == 0 || slices.ContainsFunc(spec.Values, canChange)
	})
}

const (
	simPath    = "reentry/sim"
	memoPath   = "reentry/sim/memo"
	tracerPath = "reentry/tracer"
)

var signatures = map[string]string{
	workflowFunc: "func Workflow(ctx *sim.Context) error",
	PlainFunc:    "func Main()",
	EngineFunc: "func Engine(workflow func(Step), host Host), with type Step = func(string, func() int) int " +
		"and type Host = interface{ Load(string) (int, bool); Save(string, int); Settle() }",
}

func importPath(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
	return path
}

func cannotImport(path string) string {
	return fmt.Sprintf("cannot import %q: a program is built offline and alone, with only the standard library, %s and %s",
		path, simPath, tracerPath)
}

func (f *File) checkImports() (problems []Problem) {
	for _, spec := range f.tree.Imports {
		path := importPath(spec)
		switch first, _, _ := strings.Cut(path, "/"); {
		case path == simPath, path == memoPath, path == tracerPath:
		case path == "C":
			problems = append(problems, f.problemAt(spec.Path, `cannot import "C": cgo is off, as with it Go cannot detect a deadlock`))
		case first == "reentry", first == "", strings.Contains(first, "."):
			problems = append(problems, f.problemAt(spec.Path, cannotImport(path)))
		}
	}
	return problems
}

// refuseDirective returns a problem for each comment that is this directive.
func (f *File) refuseDirective(directive, text string) (problems []Problem) {
	for _, group := range f.tree.Comments {
		for _, comment := range group.List {
			if strings.HasPrefix(comment.Text, directive) {
				problems = append(problems, f.problemAt(comment, text))
			}
		}
	}
	return problems
}

func (f *File) missingEntry() Problem {
	for _, fn := range nodes[*ast.FuncDecl](f) {
		switch {
		case fn.Name.Name == workflowFunc:
			return f.problemAt(fn.Name, "Workflow is a method, and must be a function: "+signatures[workflowFunc])
		case strings.EqualFold(fn.Name.Name, workflowFunc):
			return f.problemAt(fn.Name, "there is no Workflow to run: rename "+fn.Name.Name+" to Workflow")
		}
	}
	if main := f.declared("main"); main != nil {
		return f.problemAt(main, "there is no Workflow to run: add "+signatures[workflowFunc]+", or rename main to Main to trace a plain program")
	}
	return f.problemAt(f.tree.Name, "there is no Workflow to run: add "+signatures[workflowFunc])
}

func spell(typ ast.Expr) string { return types.ExprString(ast.Unparen(typ)) }

var (
	complaint = regexp.MustCompile(`^([^:]+):(\d+)(?::(\d+))?: (.*)`)
	copyPlace = regexp.MustCompile(`(:\d+)\[.*?program\.go:\d+:\d+\]`) // the compiler adds where the copy has it
	notInStd  = regexp.MustCompile(`^package (\S+) is not in std`)
)

// Explain returns the problems that the go tool's output finds with the file.
func (f *File) Explain(output string) (problems []Problem) {
	var ours, misfit bool
	for line := range strings.SplitSeq(output, "\n") {
		line = copyPlace.ReplaceAllString(line, "$1")
		if ours && strings.HasPrefix(line, "\t") {
			problems[len(problems)-1].Text += "; " + strings.TrimSpace(line)
			continue
		}
		parts := complaint.FindStringSubmatch(strings.TrimSpace(line))
		if ours = parts != nil && strings.TrimLeft(parts[1], `./\`) == strings.TrimLeft(f.shownName(), "."); !ours {
			misfit = misfit || parts != nil && strings.HasSuffix(parts[1], generatedName) && strings.Contains(parts[4], f.entry.Name)
			continue
		}
		p := Problem{Text: parts[4]}
		p.Line, _ = strconv.Atoi(parts[2])
		p.Column, _ = strconv.Atoi(parts[3]) // there may be none
		if missing := notInStd.FindStringSubmatch(p.Text); missing != nil {
			p.Text = cannotImport(missing[1])
		}
		problems = append(problems, p)
	}
	if misfit {
		problems = append(problems, f.problemAt(f.entry, f.entry.Name+" has the wrong signature: it must be "+signatures[f.entry.Name]))
	}
	return problems
}
