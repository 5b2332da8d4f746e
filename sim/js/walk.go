package js

import (
	"reflect"

	"github.com/dop251/goja/ast"
)

// Walk visits root and every node below it, parents first, each with the
// innermost function around it or nil. goja's syntax tree has no visitor.
func Walk(root ast.Node, visit func(node, function ast.Node)) {
	walker{visit: visit}.walk(reflect.ValueOf(root), nil)
}

// Children returns the nodes directly below parent.
func Children(parent ast.Node) (nodes []ast.Node) {
	walker{visit: func(node, _ ast.Node) { nodes = append(nodes, node) }, shallow: true}.walk(reflect.ValueOf(parent).Elem(), nil)
	return nodes
}

type walker struct {
	shallow bool // it goes into no node
	visit   func(node, function ast.Node)
}

func (w walker) walk(v reflect.Value, function ast.Node) {
	switch v.Kind() {
	case reflect.Interface:
		w.walk(v.Elem(), function)
	case reflect.Pointer:
		if node, ok := v.Interface().(ast.Node); ok && !v.IsNil() {
			if w.visit(node, function); w.shallow {
				return
			}
			if IsFunction(node) {
				function = node
			}
			w.walk(v.Elem(), function)
		}
	case reflect.Slice:
		for i := range v.Len() {
			w.walk(v.Index(i), function)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			// A DeclarationList repeats nodes that the body has.
			if field.IsExported() && field.Name != "DeclarationList" {
				w.walk(value, function)
			}
		}
	}
}

// IsFunction reports whether node is a function or an arrow function.
func IsFunction(node ast.Node) bool {
	switch node.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
		return true
	}
	return false
}

func references(root ast.Node, name string) []*ast.Identifier {
	var found []*ast.Identifier
	Walk(root, func(node, _ ast.Node) {
		if id, ok := node.(*ast.Identifier); ok && id.Name.String() == name {
			found = append(found, id)
		}
	})
	return found
}

// MethodCalled returns f of the call x.f(), and otherwise "".
func MethodCalled(node ast.Node) string {
	if call, ok := node.(*ast.CallExpression); ok {
		if method, ok := call.Callee.(*ast.DotExpression); ok {
			return method.Identifier.Name.String()
		}
	}
	return ""
}

func bodyOf(function ast.Node) ast.ConciseBody {
	parts := Children(function)
	return parts[len(parts)-1].(ast.ConciseBody)
}
