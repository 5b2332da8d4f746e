package gofile

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

const (
	simPath    = "reentry/sim"
	tracerPath = "reentry/tracer"
)

var signatures = map[string]string{
	workflowFunc: "func Workflow(ctx *sim.Context) error",
	plainFunc:    "func Main()",
	engineFunc: "func Engine(workflow func(Step), host Host), with type Step = func(string, func() int) int " +
		"and type Host = interface{ Load(string) (int, bool); Save(string, int); Settle() }",
}

func importPath(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
	return path
}

func cannotImport(path string) string {
	return fmt.Sprintf("cannot import %q: a program is built offline and alone, with only the standard library, %s and %s",
		path, simPath, tracerPath)
}

func (f *File) checkImports() (problems []Problem) {
	for _, spec := range f.tree.Imports {
		path := importPath(spec)
		switch first, _, _ := strings.Cut(path, "/"); {
		case path == simPath, path == tracerPath:
		case path == "C":
			problems = append(problems, f.problemAt(spec.Path, `cannot import "C": cgo is off, as with it Go cannot detect a deadlock`))
		case first == "reentry", first == "", strings.Contains(first, "."):
			problems = append(problems, f.problemAt(spec.Path, cannotImport(path)))
		}
	}
	return problems
}

func (f *File) checkEmbeds() (problems []Problem) {
	for _, group := range f.tree.Comments {
		for _, comment := range group.List {
			if strings.Fields(comment.Text)[0] == "//go:embed" {
				problems = append(problems, f.problemAt(comment,
					"go:embed cannot be used, as the file is built without its neighbours: read them with os.ReadFile"))
			}
		}
	}
	return problems
}

func (f *File) checkEntry() []Problem {
	if f.entry == nil {
		return []Problem{f.missingEntry()}
	}
	if fn := f.function(f.entry.Name); fn != nil && f.isMisdeclared(fn) {
		return []Problem{f.wrongSignature()}
	}
	return nil
}

func (f *File) missingEntry() Problem {
	text := "there is no Workflow to run: add " + signatures[workflowFunc]
	var at ast.Node = f.tree.Name
	for _, decl := range f.tree.Decls {
		switch fn, ok := decl.(*ast.FuncDecl); {
		case !ok:
		case fn.Name.Name == workflowFunc:
			return f.problemAt(fn.Name, "Workflow is a method, and must be a function: "+signatures[workflowFunc])
		case strings.EqualFold(fn.Name.Name, workflowFunc):
			return f.problemAt(fn.Name, "there is no Workflow to run: rename "+fn.Name.Name+" to Workflow")
		case fn.Name.Name == "main":
			at = fn.Name
		}
	}
	if at != f.tree.Name {
		text += ", or rename main to Main to trace a plain program"
	}
	return f.problemAt(at, text)
}

func (f *File) wrongSignature() Problem {
	return f.problemAt(f.entry, f.entry.Name+" has the wrong signature: it must be "+signatures[f.entry.Name])
}

// isMisdeclared reports whether fn is sure to be wrong. What an alias stands
// for is left to the compiler.
func (f *File) isMisdeclared(fn *ast.FuncDecl) bool {
	takes, gives := fn.Type.Params, fn.Type.Results
	switch {
	case fn.Type.TypeParams != nil:
		return true
	case fn.Name.Name == engineFunc:
		return false
	case fn.Name.Name == plainFunc:
		return takes.NumFields()+gives.NumFields() > 0
	case takes.NumFields() != 1 || gives.NumFields() != 1:
		return true
	case slices.ContainsFunc(specs[*ast.TypeSpec](f.tree), func(t *ast.TypeSpec) bool { return t.Assign.IsValid() }):
		return false
	}
	return !slices.Contains(f.contextTypes(), spell(takes.List[0].Type)) || spell(gives.List[0].Type) != "error"
}

// contextTypes returns the ways in which the file may write *sim.Context.
func (f *File) contextTypes() []string {
	ways := []string{"*sim.Context"} // if the import is missing, the compiler says so
	for _, spec := range f.tree.Imports {
		if importPath(spec) == simPath && spec.Name != nil {
			ways = append(ways, "*"+strings.TrimLeft(spec.Name.Name+".", ".")+"Context")
		}
	}
	return ways
}

func spell(typ ast.Expr) string { return types.ExprString(ast.Unparen(typ)) }
