//go:build !js

package source

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"reflect"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// asScript removes the types and exports that goja can't parse.
func asScript(file, text string) (script string, ok bool) {
	options := api.TransformOptions{Loader: api.LoaderJS, Format: api.FormatCommonJS}
	if strings.EqualFold(path.Ext(file), ".ts") {
		options.Loader = api.LoaderTS
	}
	printed := api.Transform(text, options)
	return string(printed.Code), len(printed.Errors) == 0
}

func inGo(text string) map[string]string {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	found := map[string]string{}
	add := func(node ast.Node, names ...*ast.Ident) {
		for _, name := range names {
			found[name.Name] = shape(reflect.ValueOf(node))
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
