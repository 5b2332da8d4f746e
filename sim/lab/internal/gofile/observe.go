package gofile

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// An edit puts text in place of the source between two positions. It adds no
// line, so each keeps its number.
type edit struct {
	from, to token.Pos
	text     string
}

func replacing(node ast.Node, text string) edit { return edit{node.Pos(), node.End(), text} }
func inserting(at token.Pos, text string) edit  { return edit{at, at, text} }

// rewritten returns the file with the edits made.
func (f *File) rewritten(edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
	var out strings.Builder
	file, done := f.positions.File(f.tree.Package), 0
	for _, e := range edits {
		out.WriteString(f.source[done:file.Offset(e.from)] + e.text)
		done = file.Offset(e.to)
	}
	return out.String() + f.source[done:]
}

// unusedName returns a name that nothing in the file can hide.
func (f *File) unusedName(name string) string {
	for strings.Contains(f.source, name) {
		name += "_"
	}
	return name
}

// Observed returns the file with its calls to package hook, for a program that
// has it compiled in. Such a copy is kept as source, so it is as gofmt leaves it.
func (f *File) Observed() (string, error) {
	if tidy, _ := format.Source([]byte(f.source)); string(tidy) != f.source {
		return "", errors.New("formatting would move its lines: run gofmt on it")
	}
	edits, imports := f.hooks()
	next := f.positions.PositionFor(f.tree.Name.End(), false).Line + 1
	head := fmt.Sprintf("package %s\n\n%s\n\n//line %s:%d:1", f.tree.Name, imports, f.shownName(), next)
	observed, err := format.Source([]byte(f.rewritten(append(edits, edit{f.tree.FileStart, f.tree.Name.End(), head}))))
	return string(observed), err
}

// hooks returns the edits that let the lab observe the program, and the import
// that they need.
func (f *File) hooks() (edits []edit, imports string) {
	hook := f.unusedName("hook")
	if edits = f.printHooks(hook); len(edits) > 0 {
		imports = "import " + hook + ` "reentry/sim/lab/hook"`
	}
	return edits, imports
}

var (
	prints      = regexp.MustCompile(`^fmt\.Print(f|ln)?$`)
	printsTo    = regexp.MustCompile(`^(fmt\.Fprint(f|ln)?|io\.WriteString)$`)
	takesWriter = regexp.MustCompile(`\.(New|Copy|SetOutput$|MultiWriter$)`)
	isOutput    = regexp.MustCompile(`^os\.Std(out|err)$`)
)

// printHooks sends what the file prints through package hook. A print that it
// misses is recorded all the same, without its line.
func (f *File) printHooks(hook string) (edits []edit) {
	nameOf := f.importedNames()
	wrap := func(writer ast.Expr) {
		edits = append(edits, inserting(writer.Pos(), hook+".To("), inserting(writer.End(), ")"))
	}
	stillUsed := map[string]bool{}
	ast.Inspect(f.tree, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			name := nameOf(node.Fun)
			if len(node.Args) > 0 && (printsTo.MatchString(name) || takesWriter.MatchString(name) && isOutput.MatchString(nameOf(node.Args[0]))) {
				wrap(node.Args[0])
			}
		case *ast.SelectorExpr:
			if method := node.Sel.Name; (method == "Write" || method == "WriteString") && isOutput.MatchString(nameOf(node.X)) {
				wrap(node.X)
			}
			if prints.MatchString(nameOf(node)) {
				edits = append(edits, replacing(node.X, hook))
				if pkg := spell(node.X); !stillUsed[pkg] { // an unused import would not compile
					stillUsed[pkg], edits = true, append(edits, inserting(f.tree.FileEnd, "\nvar _ = "+pkg+".Print\n"))
				}
			}
		}
		return true
	})
	return edits
}

// importedNames returns a function that gives "fmt.Println" for that function,
// however its package was imported, and "" for what is of no package.
func (f *File) importedNames() func(ast.Expr) string {
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	// With no importer the check fails, but it still tells a package from a variable that hides it.
	_, _ = (&types.Config{Error: func(error) {}}).Check("", f.positions, []*ast.File{f.tree}, info)
	return func(expr ast.Expr) string {
		if selector, ok := expr.(*ast.SelectorExpr); ok {
			id, _ := selector.X.(*ast.Ident)
			if pkg, ok := info.Uses[id].(*types.PkgName); ok {
				return pkg.Imported().Path() + "." + selector.Sel.Name
			}
		}
		return ""
	}
}
