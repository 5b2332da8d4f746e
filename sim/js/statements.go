package js

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
)

// A Variable is a name that a scope declares.
type Variable struct {
	ID      *ast.Identifier
	Written string // its name in the user's source
	hoisted bool   // it can be read before its declaration
}

// A block is a scope in the source.
type block struct {
	outer     *block
	variables []Variable // in the order of the source
	function  bool       // it may run at any time, so what is declared after it may be there
	opaque    bool       // no variable is read from here outwards
}

// A statementFinder puts code before each statement, knowing what is in scope there.
type statementFinder struct {
	tree   *Tree
	before func(at file.Idx, inScope []Variable) ast.Expression
	edits  []func() // made once all variables are known
}

// BeforeStatements puts the code that before returns, if any, in front of each statement.
func (t *Tree) BeforeStatements(before func(at file.Idx, inScope []Variable) ast.Expression) {
	f, top := &statementFinder{tree: t, before: before}, &block{}
	for _, statement := range *t.TopLevel {
		f.visit(top, statement)
	}
	top.variables = slices.DeleteFunc(top.variables, func(v Variable) bool {
		value := t.declared[v.ID.Name.String()].value
		return isFunction(value) || is[*ast.ClassLiteral](value) || t.Line(v.ID.Idx) == 0
	})
	for i := range top.variables { // esbuild makes a var of each let and const here
		top.variables[i].hoisted = top.variables[i].hoisted && t.sourceMap == nil
	}
	f.editList(top, t.TopLevel)
	for _, edit := range f.edits {
		edit()
	}
}

// visit goes through node, which is in the scope b.
func (f *statementFinder) visit(b *block, node ast.Node) {
	switch n := node.(type) {
	case *ast.BlockStatement:
		b = &block{outer: b}
		f.editList(b, &n.List)
	case *ast.CaseStatement:
		f.editList(b, &n.Consequent)
	case *ast.ExpressionBody:
		f.edits = append(f.edits, func() {
			if code := f.at(b, n.Idx0()); code != nil {
				Prepend(n, code)
			}
		})
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassStaticBlock:
		b = &block{outer: b, function: true}
	case *ast.SwitchStatement, *ast.ForStatement, *ast.ForInStatement, *ast.ForOfStatement:
		b = &block{outer: b}
	case *ast.CatchStatement:
		b = &block{outer: b}
		f.declare(b, n.Parameter, false)
	case *ast.ParameterList:
		f.declare(b, n, false)
		b = &block{opaque: true} // goja loses an argument that a default's closure captures
	case *ast.WithStatement:
		b = &block{outer: b, opaque: true} // any name may be a getter
		addBraces(n, &n.Body)
	case *ast.IfStatement:
		addBraces(n, &n.Consequent)
		addBraces(n, &n.Alternate)
	case *ast.LexicalDeclaration, *ast.ForLoopInitializerLexicalDecl, *ast.ForDeclaration:
		f.declare(b, n, false)
	case *ast.ClassDeclaration:
		f.declare(b, n.Class.Name, false)
	case *ast.FunctionDeclaration:
		f.declare(b, n.Function.Name, true)
	case *ast.VariableStatement, *ast.ForLoopInitializerVarDeclList, *ast.ForIntoVar:
		function := b
		for !function.function && function.outer != nil {
			function = function.outer
		}
		f.declare(function, n, true)
	}
	if _, body := LoopParts(node); body != nil {
		addBraces(node, body)
	}
	for _, child := range children(node) {
		f.visit(b, child)
	}
}

func addBraces(owner ast.Node, body *ast.Statement) {
	if s := *body; s != nil && !is[*ast.BlockStatement](s) && !is[*ast.FunctionDeclaration](s) {
		*body = BlockAt(owner.Idx0(), s)
	}
}

func (f *statementFinder) declare(b *block, declaration ast.Node, hoisted bool) {
	for _, id := range boundNames(declaration) {
		b.variables = slices.Insert(b.variables, b.declaredBefore(id.Idx), Variable{id, f.tree.writtenName(id), hoisted})
	}
}

func (f *statementFinder) editList(b *block, statements *[]ast.Statement) {
	f.edits = append(f.edits, func() {
		first := directives(*statements)
		probed := slices.Clone((*statements)[:first])
		for _, s := range (*statements)[first:] {
			switch s.(type) {
			case *ast.FunctionDeclaration, *ast.BlockStatement, *ast.EmptyStatement: // nothing happens at these
			default:
				if code := f.at(b, s.Idx0()); code != nil {
					probed = append(probed, &ast.ExpressionStatement{Expression: code})
				}
			}
			probed = append(probed, s)
		}
		*statements = probed
	})
}

// maxVariables keeps the work for a statement from growing with the length of its function.
const maxVariables = 50

// at returns the code for a statement, given the variables that are declared
// nearest to it. Some of them may have no value yet when it runs.
func (f *statementFinder) at(b *block, at file.Idx) ast.Expression {
	var inScope []Variable
	seen, anyTime := map[string]bool{}, false
	for ; b != nil && !b.opaque; b = b.outer {
		next := b.declaredBefore(at)
		earlier := slices.Clone(b.variables[max(0, next-maxVariables):next])
		slices.Reverse(earlier)
		for _, v := range append(earlier, b.variables[next:min(next+maxVariables, len(b.variables))]...) {
			if !seen[v.Written] && (v.hoisted || anyTime || v.ID.Idx < at) && len(inScope) < maxVariables {
				inScope = append(inScope, v)
			}
			seen[v.Written] = true
		}
		anyTime = anyTime || b.function
	}
	slices.SortFunc(inScope, func(a, b Variable) int { return int(a.ID.Idx - b.ID.Idx) })
	return f.before(at, inScope)
}

// declaredBefore counts the block's variables that come before a position.
func (b *block) declaredBefore(at file.Idx) int {
	count, _ := slices.BinarySearchFunc(b.variables, at, func(v Variable, at file.Idx) int { return int(v.ID.Idx - at) })
	return count
}
