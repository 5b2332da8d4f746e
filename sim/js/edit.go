package js

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/unistring"
)

// CallAt returns a call of a probe, which stacks place at the given position.
func CallAt(name unistring.String, at file.Idx, arguments ...ast.Expression) ast.Expression {
	return &ast.CallExpression{
		Callee: &ast.Identifier{Name: name, Idx: at}, ArgumentList: arguments, LeftParenthesis: at, RightParenthesis: at,
	}
}

// BlockAt returns a block that stacks place at the given position.
func BlockAt(at file.Idx, statements ...ast.Statement) *ast.BlockStatement {
	return &ast.BlockStatement{LeftBrace: at, List: statements, RightBrace: at}
}

// Prepend puts code at the start of a body.
func Prepend(body ast.ConciseBody, code ast.Expression) {
	switch b := body.(type) {
	case *ast.BlockStatement:
		b.List = slices.Insert(b.List, directives(b.List), ast.Statement(&ast.ExpressionStatement{Expression: code}))
	case *ast.ExpressionBody:
		b.Expression = &ast.SequenceExpression{Sequence: []ast.Expression{code, b.Expression}}
	}
}

// directives counts the leading statements like "use strict", which must stay first.
func directives(statements []ast.Statement) int {
	for i, statement := range statements {
		s, ok := statement.(*ast.ExpressionStatement)
		if !ok {
			return i
		}
		if _, ok := s.Expression.(*ast.StringLiteral); !ok {
			return i
		}
	}
	return len(statements)
}

// LoopBody returns nil if node is not a loop.
func LoopBody(node ast.Node) *ast.Statement {
	switch n := node.(type) {
	case *ast.ForStatement:
		return &n.Body
	case *ast.ForInStatement:
		return &n.Body
	case *ast.ForOfStatement:
		return &n.Body
	case *ast.WhileStatement:
		return &n.Body
	case *ast.DoWhileStatement:
		return &n.Body
	}
	return nil
}
