package gofile

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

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
