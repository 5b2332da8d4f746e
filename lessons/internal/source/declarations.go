// Package source compares and alters a program's text, whatever its layout.
package source

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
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

func inGo(text string) map[string]string {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	found := map[string]string{}
	add := func(node ast.Node, names ...*ast.Ident) {
		for _, name := range names {
			found[name.Name] = goTokens(text[node.Pos()-file.FileStart : node.End()-file.FileStart])
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			if node.Recv == nil {
				add(node, node.Name)
			}
		case *ast.ValueSpec:
			add(node, node.Names...)
		case *ast.TypeSpec:
			add(node, node.Name)
		}
		return false
	})
	return found
}

// goTokens leaves out commas and semicolons, which come and go with line breaks.
func goTokens(text string) string {
	var (
		s      scanner.Scanner
		tokens strings.Builder
	)
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
		if kind != token.COMMA && kind != token.SEMICOLON {
			tokens.WriteString(kind.String() + " " + literal + " ")
		}
	}
	return tokens.String()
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
