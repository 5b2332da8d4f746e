package js

import (
	"reflect"

	"github.com/dop251/goja/ast"
)

// walk visits root and every node below it, parents first, each with the
// innermost function around it or nil. goja's syntax tree has no visitor.
func walk(root ast.Node, visit func(node, function ast.Node)) {
	walkValue(reflect.ValueOf(root), nil, visit)
}

func walkValue(v reflect.Value, function ast.Node, visit func(node, function ast.Node)) {
	switch v.Kind() {
	case reflect.Interface:
		walkValue(v.Elem(), function, visit)
	case reflect.Pointer:
		if node, ok := v.Interface().(ast.Node); ok && !v.IsNil() {
			visit(node, function)
			if isFunction(node) {
				function = node
			}
			walkValue(v.Elem(), function, visit)
		}
	case reflect.Slice:
		for i := range v.Len() {
			walkValue(v.Index(i), function, visit)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			// A DeclarationList repeats nodes that the body has.
			if field.IsExported() && field.Name != "DeclarationList" {
				walkValue(value, function, visit)
			}
		}
	}
}

func isFunction(node ast.Node) bool {
	switch node.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
		return true
	}
	return false
}

func references(root ast.Node, name string) []*ast.Identifier {
	var found []*ast.Identifier
	walk(root, func(node, _ ast.Node) {
		if id, ok := node.(*ast.Identifier); ok && id.Name.String() == name {
			found = append(found, id)
		}
	})
	return found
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
