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
	tree *Tree
	// before returns the code, or nil for none.
	before func(at file.Idx, inScope []Variable) ast.Expression
}

// BeforeStatements puts the code that before returns, if any, in front of each statement.
func (t *Tree) BeforeStatements(before func(at file.Idx, inScope []Variable) ast.Expression) {
	f := statementFinder{t, before}
	top, body := &block{}, f.tree.TopLevel()
	f.declareVars(top, &ast.BlockStatement{List: *body})
	f.declareLexical(top, *body)
	code := map[*ast.Identifier]bool{}
	for _, d := range f.tree.Declarations() {
		_, isClass := d.value.(*ast.ClassLiteral)
		code[d.Name] = isClass || IsFunction(d.value)
	}
	top.variables = slices.DeleteFunc(top.variables, func(v Variable) bool { return code[v.ID] || f.tree.Line(v.ID.Idx) == 0 })
	for i := range top.variables { // esbuild makes a var of each let and const here
		top.variables[i].hoisted = top.variables[i].hoisted && f.tree.bundle == nil
	}
	*body = f.list(top, *body)
}

// visit goes through node, which is in the scope b.
func (f statementFinder) visit(b *block, node ast.Node) {
	inner := &block{outer: b}
	var bodies []*ast.Statement // that need no braces
	switch n := node.(type) {
	case *ast.BlockStatement:
		f.declareLexical(inner, n.List)
		n.List = f.list(inner, n.List)
		return
	case *ast.CaseStatement:
		if n.Test != nil {
			f.visit(b, n.Test)
		}
		n.Consequent = f.list(b, n.Consequent)
		return
	case *ast.ExpressionBody:
		f.visit(b, n.Expression)
		if code := f.at(b, n.Idx0()); code != nil {
			Prepend(n, code)
		}
		return
	case *ast.FunctionLiteral:
		f.declareFunction(inner, n.ParameterList, n.Body)
	case *ast.ArrowFunctionLiteral:
		f.declareFunction(inner, n.ParameterList, n.Body)
	case *ast.ParameterList:
		inner.opaque = true // goja loses an argument that a default's closure captures
	case *ast.ClassStaticBlock:
		f.declareVars(inner, n.Block)
	case *ast.CatchStatement:
		f.declare(inner, n.Parameter, false)
	case *ast.SwitchStatement:
		for _, c := range n.Body {
			f.declareLexical(inner, c.Consequent)
		}
	case *ast.ForStatement:
		if own, ok := n.Initializer.(*ast.ForLoopInitializerLexicalDecl); ok {
			f.declareLexical(inner, []ast.Statement{&own.LexicalDeclaration})
		}
	case *ast.ForInStatement:
		f.declareInto(inner, n.Into)
	case *ast.ForOfStatement:
		f.declareInto(inner, n.Into)
	case *ast.IfStatement:
		bodies = append(bodies, &n.Consequent, &n.Alternate)
	case *ast.WithStatement:
		inner.opaque, bodies = true, append(bodies, &n.Body) // any name may be a getter
	}
	if body := LoopBody(node); body != nil {
		bodies = append(bodies, body)
	}
	for _, body := range bodies {
		switch s := (*body).(type) {
		case nil, *ast.BlockStatement, *ast.FunctionDeclaration:
		default:
			*body = BlockAt(node.Idx0(), s)
		}
	}
	for _, child := range Children(node) {
		f.visit(inner, child)
	}
}

func (f statementFinder) list(b *block, statements []ast.Statement) []ast.Statement {
	first := directives(statements)
	probed := slices.Clone(statements[:first])
	for _, s := range statements[first:] {
		switch s.(type) {
		case *ast.FunctionDeclaration, *ast.BlockStatement, *ast.EmptyStatement: // nothing happens at these
		default:
			if code := f.at(b, s.Idx0()); code != nil {
				probed = append(probed, &ast.ExpressionStatement{Expression: code})
			}
		}
		f.visit(b, s)
		probed = append(probed, s)
	}
	return probed
}

// maxVariables keeps the work for a statement from growing with the length of its function.
const maxVariables = 50

// at returns the code for a statement, given the variables that are declared
// nearest to it. Some of them may have no value yet when it runs.
func (f statementFinder) at(b *block, at file.Idx) ast.Expression {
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

func (f statementFinder) declareFunction(b *block, parameters *ast.ParameterList, body ast.Node) {
	b.function = true
	for _, parameter := range parameters.List {
		f.declare(b, parameter.Target, false)
	}
	f.declare(b, parameters.Rest, false)
	f.declareVars(b, body)
}

// declareVars declares each var that is below node, and in no function there.
func (f statementFinder) declareVars(b *block, node ast.Node) {
	var bindings []*ast.Binding
	switch n := node.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassLiteral:
		return
	case *ast.VariableStatement:
		bindings = n.List
	case *ast.ForLoopInitializerVarDeclList:
		bindings = n.List
	case *ast.ForIntoVar:
		bindings = []*ast.Binding{n.Binding}
	}
	for _, binding := range bindings {
		f.declare(b, binding.Target, true)
	}
	for _, child := range Children(node) {
		f.declareVars(b, child)
	}
}

func (f statementFinder) declareLexical(b *block, statements []ast.Statement) {
	for _, statement := range statements {
		switch s := statement.(type) {
		case *ast.LexicalDeclaration:
			for _, binding := range s.List {
				f.declare(b, binding.Target, false)
			}
		case *ast.ClassDeclaration:
			f.declare(b, s.Class.Name, false)
		case *ast.FunctionDeclaration:
			f.declare(b, s.Function.Name, true)
		}
	}
}

func (f statementFinder) declareInto(b *block, into ast.ForInto) {
	if own, ok := into.(*ast.ForDeclaration); ok {
		f.declare(b, own.Target, false)
	}
}

// declare declares a name, or each name of a pattern.
func (f statementFinder) declare(b *block, target ast.Expression, hoisted bool) {
	var parts []ast.Expression
	switch t := target.(type) {
	case *ast.Identifier:
		b.variables = slices.Insert(b.variables, b.declaredBefore(t.Idx), Variable{t, f.tree.WrittenName(t), hoisted})
	case *ast.ArrayPattern:
		parts = append(slices.Clone(t.Elements), t.Rest)
	case *ast.ObjectPattern:
		for _, property := range t.Properties {
			parts = append(parts, property)
		}
		parts = append(parts, t.Rest)
	case *ast.PropertyShort:
		parts = append(parts, &t.Name)
	case *ast.PropertyKeyed:
		parts = append(parts, t.Value)
	case *ast.AssignExpression: // with a default
		parts = append(parts, t.Left)
	}
	for _, part := range parts {
		f.declare(b, part, hoisted)
	}
}
