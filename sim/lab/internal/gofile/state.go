package gofile

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
)

var (
	makesConstant = regexp.MustCompile(`^(errors\.New|fmt\.Errorf|regexp\.MustCompile)$`)
	keepsState    = regexp.MustCompile(`^"(os|io/ioutil|path/filepath|net|expvar|flag|syscall|database|plugin|unsafe)["/]`)
)

// IsStateless reports whether a run of the program leaves no state in its process: it has no package variable
// that could change, no init, and no access to the environment or to a socket.
func IsStateless(source string) bool {
	f, err := parse("", source)
	if err != nil || f.function("init") != nil ||
		slices.ContainsFunc(f.tree.Imports, func(spec *ast.ImportSpec) bool { return keepsState.MatchString(spec.Path.Value) }) {
		return false
	}
	names := f.resolve()
	for _, decl := range f.tree.Decls {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.VAR {
			for _, spec := range group.Specs {
				values := spec.(*ast.ValueSpec).Values
				if len(values) == 0 || slices.ContainsFunc(values, func(value ast.Expr) bool {
					call, isCall := value.(*ast.CallExpr)
					return !isCall || !makesConstant.MatchString(importedName(names, call.Fun))
				}) {
					return false
				}
			}
		}
	}
	return true
}
