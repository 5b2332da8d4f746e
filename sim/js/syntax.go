package js

import (
	"reflect"
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/unistring"
)

// Walk visits root and every node below it, parents first, each with the
// innermost function around it or nil. goja's syntax tree has no visitor.
func Walk(root ast.Node, visit func(node, function ast.Node)) { walk(root, nil, visit) }

func walk(node, function ast.Node, visit func(node, function ast.Node)) {
	if visit(node, function); isFunction(node) {
		function = node
	}
	for _, child := range children(node) {
		walk(child, function, visit)
	}
}

func children(parent ast.Node) []ast.Node { return appendNodes(nil, reflect.ValueOf(parent).Elem()) }

func appendNodes(nodes []ast.Node, v reflect.Value) []ast.Node {
	switch v.Kind() {
	case reflect.Interface:
		return appendNodes(nodes, v.Elem())
	case reflect.Pointer:
		if node, ok := v.Interface().(ast.Node); ok && !v.IsNil() {
			return append(nodes, node)
		}
	case reflect.Slice:
		for i := range v.Len() {
			nodes = appendNodes(nodes, v.Index(i))
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			// A DeclarationList repeats nodes that the body has.
			if field.IsExported() && field.Name != "DeclarationList" {
				nodes = appendNodes(nodes, value)
			}
		}
	}
	return nodes
}

// All returns the nodes of one type that are at or below root, parents first.
func All[T ast.Node](root ast.Node) (found []T) {
	Walk(root, func(node, _ ast.Node) {
		if match, ok := node.(T); ok {
			found = append(found, match)
		}
	})
	return found
}

// find returns the first node at or below root that matches, or nil.
func find(root ast.Node, matches func(ast.Node) bool) (found ast.Node) {
	Walk(root, func(node, _ ast.Node) {
		if found == nil && matches(node) {
			found = node
		}
	})
	return found
}

// IsNamed reports whether node is an identifier with one of the names.
func IsNamed(node ast.Node, names ...string) bool {
	id, ok := node.(*ast.Identifier)
	return ok && slices.Contains(names, id.Name.String())
}

// findName returns the first use of a name, or nil.
func findName(root ast.Node, name string) ast.Node {
	return find(root, func(node ast.Node) bool { return IsNamed(node, name) })
}

// boundNames returns the names that a declaration, a parameter list or a pattern declares.
func boundNames(target ast.Node) (names []*ast.Identifier) {
	switch t := target.(type) {
	case *ast.Identifier:
		return []*ast.Identifier{t}
	case *ast.PropertyShort:
		return boundNames(&t.Name)
	case *ast.PropertyKeyed:
		return boundNames(t.Value)
	case *ast.AssignExpression: // with a default
		return boundNames(t.Left)
	case *ast.Binding:
		return boundNames(t.Target)
	case *ast.ArrayPattern, *ast.ObjectPattern, *ast.ParameterList, *ast.LexicalDeclaration,
		*ast.VariableStatement, *ast.ForLoopInitializerLexicalDecl, *ast.ForLoopInitializerVarDeclList, *ast.ForIntoVar, *ast.ForDeclaration:
		for _, part := range children(t) {
			names = append(names, boundNames(part)...)
		}
	}
	return names
}

// is reports whether node has the type T.
func is[T ast.Node](node ast.Node) bool {
	_, ok := node.(T)
	return ok
}

func isFunction(node ast.Node) bool {
	return is[*ast.FunctionLiteral](node) || is[*ast.ArrowFunctionLiteral](node)
}

// methodCalled returns f of the call x.f(), and otherwise "".
func methodCalled(node ast.Node) string {
	if call, ok := node.(*ast.CallExpression); ok {
		if method, ok := call.Callee.(*ast.DotExpression); ok {
			return method.Identifier.Name.String()
		}
	}
	return ""
}

func bodyOf(function ast.Node) ast.ConciseBody {
	parts := children(function)
	return parts[len(parts)-1].(ast.ConciseBody)
}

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
		if s, ok := statement.(*ast.ExpressionStatement); !ok || !is[*ast.StringLiteral](s.Expression) {
			return i
		}
	}
	return len(statements)
}

// LoopParts returns what decides whether a loop continues, and its body. The body is nil if node is not a loop.
func LoopParts(node ast.Node) (test ast.Expression, body *ast.Statement) {
	switch n := node.(type) {
	case *ast.ForStatement:
		return n.Test, &n.Body
	case *ast.ForInStatement:
		return n.Source, &n.Body
	case *ast.ForOfStatement:
		return n.Source, &n.Body
	case *ast.WhileStatement:
		return n.Test, &n.Body
	case *ast.DoWhileStatement:
		return n.Test, &n.Body
	}
	return nil, nil
}
