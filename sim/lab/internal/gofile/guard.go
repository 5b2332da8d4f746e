package gofile

import (
	"fmt"
	"go/ast"
	"go/types"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A Guard says which of a program's outside actions go through package hook.
type Guard int

const (
	Unguarded Guard = iota
	Watched         // its HTTP requests
	Sealed          // all of them; a program that could bypass the hooks is refused
)

const (
	httpPath       = "net/http"
	sandboxPackage = "sandbox"
	webPackage     = "web"
)

// Unsealable returns the places at which a [Sealed] program could still reach outside its process.
func (f *File) Unsealable() (problems []Problem) {
	refuse := func(at ast.Node, what string) { problems = append(problems, f.problemAt(at, CannotBlock(what))) }
	for _, group := range f.tree.Comments {
		for _, comment := range group.List {
			if strings.HasPrefix(comment.Text, "//go:linkname") {
				refuse(comment, "go:linkname")
			}
		}
	}
	for _, spec := range f.tree.Imports {
		if isDotted(spec) && !harmlessPackages.MatchString(importPath(spec)) {
			refuse(spec, fmt.Sprintf("calls through the dot import of %q", importPath(spec)))
		}
	}
	names := f.resolve()
	for use, pkg := range f.selectors(names) {
		p, name := policies[pkg], use.Sel.Name
		switch {
		case pkg == "":
			if outsideMembers.MatchString(name) && !isOwnMember(names.Uses[use.Sel]) {
				refuse(use, types.ExprString(use))
			}
		case !harmlessPackages.MatchString(pkg) && !matches(p.allowed, name) && !matches(p.failing, name) && p.standIns[name] == "":
			refuse(use, path.Base(pkg)+"."+name)
		}
	}
	return problems
}

// CannotBlock says why a program that uses something is not run.
func CannotBlock(what string) string {
	return fmt.Sprintf("verify cannot block %s, so the file was not run: with --allow-local, "+
		"its requests to this machine, file writes and programs really happen, in every schedule", what)
}

func matches(list *regexp.Regexp, name string) bool { return list != nil && list.MatchString(name) }

// isOwnMember reports whether a field or method is certainly defined in the file.
func isOwnMember(member types.Object) bool {
	method, isMethod := member.(*types.Func)
	return member != nil && (!isMethod || !types.IsInterface(method.Signature().Recv().Type()))
}

// isDotted reports whether spec is a dot import, whose names look like the file's own.
func isDotted(spec *ast.ImportSpec) bool { return spec.Name != nil && spec.Name.Name == "." }

var majorVersion = regexp.MustCompile(`/v\d+$`)

// selectors yields each x.y with the import path of x, or with "" if x is not a package. The type checker
// may skip an expression, so an x that it did not resolve counts as a package.
func (f *File) selectors(names *types.Info) iter.Seq2[*ast.SelectorExpr, string] {
	imported := map[string]string{}
	for _, spec := range f.tree.Imports {
		name := path.Base(majorVersion.ReplaceAllString(importPath(spec), ""))
		if spec.Name != nil {
			name = spec.Name.Name
		}
		imported[name] = importPath(spec)
	}
	return func(yield func(*ast.SelectorExpr, string) bool) {
		for node := range ast.Preorder(f.tree) {
			use, isSelector := node.(*ast.SelectorExpr)
			if !isSelector {
				continue
			}
			pkg := ""
			if id, isName := use.X.(*ast.Ident); isName {
				if _, isPackage := names.Uses[id].(*types.PkgName); isPackage || names.Uses[id] == nil {
					pkg = imported[id.Name]
				}
			}
			if !yield(use, pkg) {
				return
			}
		}
	}
}

// guardHooks returns the edits that put stand-ins in place of what reaches outside, and their imports.
func (f *File) guardHooks(guard Guard) (edits []edit, imports []string) {
	hidesHTTP := func(spec *ast.ImportSpec) bool { return isDotted(spec) && importPath(spec) == httpPath }
	if guard == Unguarded || slices.ContainsFunc(f.tree.Imports, hidesHTTP) {
		return nil, nil
	}
	importing := func(name, pkg string) string {
		if line := fmt.Sprintf(`import %s "reentry/sim/lab/hook/%s"`, name, pkg); !slices.Contains(imports, line) {
			imports = append(imports, line)
		}
		return name
	}
	if f.importsHTTP() {
		importing("_", webPackage) // for the default client
	}
	for use, pkg := range f.selectors(f.resolve()) {
		p, name := policies[pkg], use.Sel.Name
		switch hook, standIn, found := strings.Cut(p.standIns[name], "."); {
		case guard != Sealed && (pkg != httpPath || !found):
		case found:
			stillUsed := "\nvar _ = " // an unused import would not compile
			if standInTypes.MatchString(name) {
				stillUsed = "\nvar _ *"
			}
			edits = append(edits, replacing(use.X, importing(f.unusedName(hook), hook)), replacing(use.Sel, standIn),
				inserting(f.tree.FileEnd, stillUsed+spell(use)+"\n"))
		case matches(p.failing, name):
			call := fmt.Sprintf("%s.Failing(%q, ", importing(f.unusedName(sandboxPackage), sandboxPackage), path.Base(pkg)+"."+name)
			edits = append(edits, inserting(use.Pos(), call), inserting(use.End(), ")"))
		}
	}
	return edits, imports
}

func (f *File) importsHTTP() bool {
	return slices.ContainsFunc(f.tree.Imports, func(spec *ast.ImportSpec) bool { return strings.HasPrefix(importPath(spec), httpPath) })
}

// offlineImport keeps the default client on this machine, even in a program that is [Unguarded].
func (f *File) offlineImport() string {
	if f.importsHTTP() {
		return `import _ "reentry/sim/lab/hook/offline"`
	}
	return ""
}
