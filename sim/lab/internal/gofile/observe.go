package gofile

import (
	"cmp"
	"go/ast"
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

// Hooks say what the lab is to observe of a program.
type Hooks struct {
	Prints, Unwinding, Lines bool
	Guard                    Guard
}

// hooks returns the edits that let the lab observe the program, and the import
// that they need. Of two at one position, the outer comes first.
func (f *File) hooks(wanted Hooks) (edits []edit, imports string) {
	hook, names := f.unusedName("hook"), f.resolve()
	if wanted.Lines {
		edits = f.lineHooks(hook, names)
	}
	if wanted.Prints {
		edits = append(edits, f.printHooks(hook, names)...)
	}
	if wanted.Unwinding {
		edits = append(edits, f.unwindingHooks(hook, names)...)
	}
	if len(edits) > 0 {
		imports = "import " + hook + ` "reentry/sim/lab/hook"`
	}
	return edits, imports
}

var (
	replaced    = regexp.MustCompile(`^(fmt\.Print(f|ln)?|time\.(Now|Since|Until))$`)
	printsTo    = regexp.MustCompile(`^(fmt\.Fprint(f|ln)?|io\.WriteString)$`)
	takesWriter = regexp.MustCompile(`\.(New|Copy|SetOutput$|MultiWriter$)`)
	isOutput    = regexp.MustCompile(`^os\.Std(out|err)$`)
)

// printHooks routes the file's prints and clock reads through package hook. A print that it misses is
// still recorded, but without its line.
func (f *File) printHooks(hook string, names *types.Info) (edits []edit) {
	nameOf := func(expr ast.Expr) string { return importedName(names, expr) }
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
			if replaced.MatchString(nameOf(node)) {
				edits = append(edits, replacing(node.X, hook))
				if pkg := spell(node.X); !stillUsed[pkg] { // an unused import would not compile
					stillUsed[pkg], edits = true, append(edits, inserting(f.tree.FileEnd, "\nvar _ = "+pkg+"."+node.Sel.Name+"\n"))
				}
			}
		}
		return true
	})
	return edits
}

// resolve resolves the file's names. With no importer the type check fails, but it still distinguishes a
// package from a variable that shadows it.
func (f *File) resolve() *types.Info {
	names := &types.Info{Uses: map[*ast.Ident]types.Object{}, Scopes: map[ast.Node]*types.Scope{}}
	_, _ = (&types.Config{Error: func(error) {}}).Check("", f.positions, []*ast.File{f.tree}, names)
	return names
}

// importedName returns "fmt.Println" for that function, however its package was imported, and "" for a
// name that is not imported.
func importedName(names *types.Info, expr ast.Expr) string {
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		id, _ := selector.X.(*ast.Ident)
		if pkg, ok := names.Uses[id].(*types.PkgName); ok {
			return pkg.Imported().Path() + "." + selector.Sel.Name
		}
	}
	return ""
}
