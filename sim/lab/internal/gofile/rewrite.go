package gofile

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/printer"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Source is a file for the compiler.
type Source struct{ Name, Text string }

// In stacks and messages the generated file has a name that no learner's can.
const (
	ownName       = "program.go"
	generatedName = "serve.go"
	generatedAs   = "reentry/serve.go"
)

const generated = `//line %[1]s:1:1
package main

import %[2]s "reentry/sim/internal/child"

func main() { %[2]s.Serve(%[2]s.Program{%[3]s: %[3]s}) }
`

// AsMain returns a main package that serves the program to the lab, with the
// hooks that are wanted. Each line keeps its number, and the file
// keeps its name, wherever it is built.
func (f *File) AsMain(wanted Hooks) []Source {
	edits := []edit{replacing(f.tree.Name, "main")}
	// The learner's own main is compiled but never called. Starting from an init instead would run the program
	// locked to a thread.
	if main := f.declared("main"); main != nil {
		edits = append(edits, replacing(main, "_   "))
	}
	if f.imports(usesHTTP) { // even if it is unguarded, its default client stays on this machine
		edits = append(edits, f.importing("_", "/offline"))
	}
	edits = slices.Concat(edits, f.hooks(wanted), f.guardHooks(wanted.Guard))
	return []Source{
		{ownName, "//line " + f.shownName() + ":1:1\n" + f.rewritten(edits)},
		{generatedName, fmt.Sprintf(generated, generatedAs, f.unusedName("child"), f.entry.Name)},
	}
}

// Observed returns the file with its calls to package hook, for a program that has it compiled in. Such a
// copy is kept as source, so it is formatted, with //line comments that keep the number of each line.
func (f *File) Observed(wanted Hooks) (string, error) {
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, f.shownName(), f.rewritten(f.hooks(wanted)), 0) // gofmt would move a //line in a doc comment
	if err != nil {
		return "", err
	}
	var numbered bytes.Buffer
	err = (&printer.Config{Mode: printer.SourcePos, Tabwidth: 8}).Fprint(&numbered, positions, tree)
	formatted, formatErr := format.Source(numbered.Bytes())
	return string(formatted), cmp.Or(err, formatErr)
}

// shownName is the file's name, without what a //line comment or a stack dump would misread.
func (f *File) shownName() string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || strings.ContainsRune(`/\:`, r) {
			return '_'
		}
		return r
	}, strings.TrimSpace(f.name))
}

// An edit puts text in place of the source between two positions. It adds no
// line, so each keeps its number.
type edit struct {
	from, to token.Pos
	text     string
}

func replacing(node ast.Node, text string) edit { return edit{node.Pos(), node.End(), text} }
func inserting(at token.Pos, text string) edit  { return edit{at, at, text} }

// importing imports package hook, or the one at a path below it.
func (f *File) importing(name, below string) edit {
	return inserting(f.tree.Name.End(), fmt.Sprintf(`; import %s "reentry/sim/lab/hook%s"`, name, below))
}

// rewritten returns the file with the edits made.
func (f *File) rewritten(edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
	var out strings.Builder
	file, done := f.positions.File(f.tree.Package), 0
	for _, e := range edits {
		out.WriteString(f.source[done:file.Offset(e.from)] + e.text)
		done = file.Offset(e.to)
	}
	return out.String() + f.source[done:]
}

// unusedName returns a name that nothing in the file can hide.
func (f *File) unusedName(name string) string {
	for strings.Contains(f.source, name) {
		name += "_"
	}
	return name
}

// Hooks say what the lab is to observe of a program.
type Hooks struct {
	Prints, Unwinding, Lines bool
	Guard                    Guard
}

// hooks returns the edits that let the lab observe the program. Of two at one position, the outer comes first.
func (f *File) hooks(wanted Hooks) (edits []edit) {
	hook := f.unusedName("hook")
	if wanted.Lines {
		edits = f.lineHooks(hook)
	}
	if wanted.Prints {
		edits = append(edits, f.printHooks(hook)...)
	}
	if wanted.Unwinding {
		edits = append(edits, f.unwindingHooks(hook)...)
	}
	if len(edits) > 0 {
		edits = append(edits, f.importing(hook, ""))
	}
	return edits
}

var (
	replaced    = regexp.MustCompile(`^(fmt\.Print(f|ln)?|time\.(Now|Since|Until))$`)
	printsTo    = regexp.MustCompile(`^(fmt\.Fprint(f|ln)?|io\.WriteString)$`)
	takesWriter = regexp.MustCompile(`\.(New|Copy|SetOutput$|MultiWriter$)`)
	isOutput    = regexp.MustCompile(`^os\.Std(out|err)$`)
)

// printHooks routes the file's prints and clock reads through package hook. A print that it misses is
// still recorded, but without its line.
func (f *File) printHooks(hook string) (edits []edit) {
	wrap := func(writer ast.Expr) {
		edits = append(edits, inserting(writer.Pos(), hook+".To("), inserting(writer.End(), ")"))
	}
	stillUsed := map[string]bool{}
	for node := range ast.Preorder(f.tree) {
		switch node := node.(type) {
		case *ast.CallExpr:
			name := f.importedName(node.Fun)
			if len(node.Args) > 0 && (printsTo.MatchString(name) || takesWriter.MatchString(name) && isOutput.MatchString(f.importedName(node.Args[0]))) {
				wrap(node.Args[0])
			}
		case *ast.SelectorExpr:
			if method := node.Sel.Name; (method == "Write" || method == "WriteString") && isOutput.MatchString(f.importedName(node.X)) {
				wrap(node.X)
			}
			if replaced.MatchString(f.importedName(node)) {
				edits = append(edits, replacing(node.X, hook))
				if pkg := spell(node.X); !stillUsed[pkg] { // an unused import would not compile
					stillUsed[pkg], edits = true, append(edits, inserting(f.tree.FileEnd, "\nvar _ = "+pkg+"."+node.Sel.Name+"\n"))
				}
			}
		}
	}
	return edits
}

// unwindingHooks shows each defer as it runs, and what each recover returns.
func (f *File) unwindingHooks(hook string) (edits []edit) {
	delayed := map[*ast.CallExpr]bool{} // wrapping one of these would call recover too early
	for node := range ast.Preorder(f.tree) {
		switch node := node.(type) {
		case *ast.GoStmt:
			delayed[node.Call] = true
		case *ast.DeferStmt:
			delayed[node.Call] = true
			edits = append(edits, inserting(node.End(), fmt.Sprintf("; defer %[1]s.Defer(%[1]s.At(%d))", hook, f.lineOf(node.Pos()))))
		case *ast.CallExpr:
			if id, _ := ast.Unparen(node.Fun).(*ast.Ident); f.names.Uses[id] == types.Universe.Lookup("recover") && !delayed[node] {
				edits = append(edits, inserting(node.Pos(), hook+".Recovered("), inserting(node.End(), ")"))
			}
		}
	}
	return edits
}

func (f *File) lineOf(at token.Pos) int { return f.positions.PositionFor(at, false).Line }

// lineHooks puts a call before each statement. The call declares nothing, so a goto stays valid, and it
// passes pointers, so no lock is copied.
func (f *File) lineHooks(hook string) (edits []edit) {
	contexts, harmless := f.contextParameters(), f.harmlessToKeep()
	call := func(at token.Pos) string {
		var words, pointers string
		for _, v := range variablesAt(f.names.Scopes[f.tree], at) {
			if !contexts[v.Pos()] && harmless(v, at) {
				words, pointers = words+" "+v.Name(), pointers+", &"+v.Name()
			}
		}
		return fmt.Sprintf("%s.Line(%q%s); ", hook, strings.TrimSpace(words), pointers)
	}
	before := func(statements []ast.Stmt) {
		for _, statement := range statements {
			if at := startOf(statement); at.IsValid() {
				edits = append(edits, inserting(at, call(at)))
			}
		}
	}
	for node := range ast.Preorder(f.tree) {
		switch node := node.(type) {
		case *ast.BlockStmt:
			before(node.List)
		case *ast.CaseClause:
			before(node.Body)
		case *ast.CommClause:
			before(node.Body)
		case *ast.IfStmt:
			if next, ok := node.Else.(*ast.IfStmt); ok {
				edits = append(edits, inserting(next.Pos(), "{ "+call(next.Pos())), inserting(next.End(), " }"))
			}
		}
	}
	return edits
}

// startOf returns where a statement's hook goes, if it has one.
func startOf(statement ast.Stmt) token.Pos {
	switch s := statement.(type) {
	case *ast.CaseClause, *ast.CommClause, *ast.BlockStmt, *ast.EmptyStmt:
		return token.NoPos
	case *ast.LabeledStmt:
		switch s.Stmt.(type) {
		case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			return s.Pos() // a break or a continue needs the label to stay on these
		}
		return startOf(s.Stmt) // so that a goto reaches the hook
	}
	return statement.Pos()
}

// maxVariables keeps the rewritten size of a huge function from growing quadratically.
const maxVariables = 100

// variablesAt returns the local variables that can be named at a position, in the order of their declaration.
func variablesAt(file *types.Scope, at token.Pos) (found []types.Object) {
	innermost := file.Innermost(at)
	for scope := innermost; scope != nil && scope != file; scope = scope.Parent() {
		for _, name := range scope.Names() {
			_, visible := innermost.LookupParent(name, at)
			if _, isVariable := visible.(*types.Var); isVariable && visible == scope.Lookup(name) {
				found = append(found, visible)
			}
		}
	}
	slices.SortFunc(found, func(a, b types.Object) int { return cmp.Compare(a.Pos(), b.Pos()) })
	return found[max(0, len(found)-maxVariables):]
}

var watchesCollector = regexp.MustCompile(`^(runtime\.(SetFinalizer|AddCleanup)|weak\.Make)$`)

// harmlessToKeep returns a function that reports whether a variable may be kept alive until a statement. A
// file that watches the garbage collector may wait for a variable to be freed, so there a variable is
// shown only while its function still uses it.
func (f *File) harmlessToKeep() func(types.Object, token.Pos) bool {
	if !slices.ContainsFunc(nodes[ast.Expr](f), func(e ast.Expr) bool { return watchesCollector.MatchString(f.importedName(e)) }) {
		return func(types.Object, token.Pos) bool { return true }
	}
	closures, uses := nodes[*ast.FuncLit](f), map[types.Object][]token.Pos{}
	for id, object := range f.names.Uses {
		uses[object] = append(uses[object], id.Pos())
	}
	return func(variable types.Object, at token.Pos) bool {
		end := f.tree.FileEnd
		for _, closure := range closures {
			if closure.Pos() < at && at < closure.End() {
				end = closure.End()
			}
		}
		return slices.ContainsFunc(uses[variable], func(use token.Pos) bool { return at <= use && use < end })
	}
}

// contextParameters returns where each *sim.Context is declared. A closure that
// captured one only to show it would look as if it could still call a step.
func (f *File) contextParameters() map[token.Pos]bool {
	found := map[token.Pos]bool{}
	for _, field := range nodes[*ast.Field](f) {
		if pointer, ok := field.Type.(*ast.StarExpr); ok && f.isOfSim(pointer.X) && strings.HasSuffix(spell(pointer.X), "Context") {
			for _, name := range field.Names {
				found[name.Pos()] = true
			}
		}
	}
	return found
}
