// Package source compares and alters a program's text, whatever its layout.
package source

import (
	"fmt"
	"path"
	"reflect"
	"strconv"
	"strings"

	jsast "github.com/dop251/goja/ast"
	jsfile "github.com/dop251/goja/file"
	jsparser "github.com/dop251/goja/parser"

	"reentry/tracer/textfile"
)

// Declarations returns a file's top-level declarations by name, except methods. Two have the same text if
// they differ only in layout and comments. It returns nil for a file that it can't parse.
func Declarations(file, text string) map[string]string {
	if text = textfile.Clean(text); strings.EqualFold(path.Ext(file), ".go") {
		return inGo(text)
	}
	return inJavaScript(file, text)
}

func inJavaScript(file, text string) map[string]string {
	text, ok := asScript(file, text)
	program, err := jsparser.ParseFile(nil, "", text, 0, jsparser.WithDisableSourceMaps)
	if !ok || err != nil {
		return nil
	}
	found := map[string]string{}
	add := func(name *jsast.Identifier, node jsast.Node) {
		found[name.Name.String()] = shape(reflect.ValueOf(node))
	}
	addEach := func(bindings []*jsast.Binding) {
		for _, binding := range bindings {
			if name, ok := binding.Target.(*jsast.Identifier); ok {
				add(name, binding)
			}
		}
	}
	for _, statement := range program.Body {
		switch statement := statement.(type) {
		case *jsast.FunctionDeclaration:
			add(statement.Function.Name, statement)
		case *jsast.ClassDeclaration:
			add(statement.Class.Name, statement)
		case *jsast.LexicalDeclaration:
			addEach(statement.List)
		case *jsast.VariableStatement:
			addEach(statement.List)
		}
	}
	return found
}

// shape prints a JavaScript syntax tree without its positions and the source text that it quotes.
func shape(v reflect.Value) string {
	var parts []string
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return shape(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, shape(v.Index(i)))
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			spelling := field.Type == reflect.TypeFor[string]() && (field.Name == "Source" || field.Name == "Literal")
			if !spelling && field.Type != reflect.TypeFor[jsfile.Idx]() {
				parts = append(parts, shape(value))
			}
		}
	default:
		return strconv.Quote(fmt.Sprint(v))
	}
	return fmt.Sprint(v.Type(), parts)
}
