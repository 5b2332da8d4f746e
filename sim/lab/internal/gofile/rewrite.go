package gofile

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/printer"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Source is a file for the compiler.
type Source struct{ Name, Text string }

// In stacks and messages the generated file has a name that no learner's can.
const (
	ownName       = "program.go"
	generatedName = "serve.go"
	generatedAs   = "reentry/serve.go"
)

const generated = `//line %[1]s:1:1
package main

import %[2]s "reentry/sim/internal/child"

func main() { %[2]s.Serve(%[2]s.Program{%[3]s: %[3]s}) }
`

// AsMain returns a main package that serves the program to the lab, with the
// hooks that are wanted. Each line keeps its number, and the file
// keeps its name, wherever it is built.
func (f *File) AsMain(wanted Hooks) []Source {
	edits := []edit{replacing(f.tree.Name, "main")}
	// The learner's own main is compiled but never called. Starting from an init instead would run the program
	// locked to a thread.
	if main := f.declared("main"); main != nil {
		edits = append(edits, replacing(main, "_   "))
	}
	if f.imports(usesHTTP) { // even if it is unguarded, its default client stays on this machine
		edits = append(edits, f.importing("_", "/offline"))
	}
	edits = slices.Concat(edits, f.hooks(wanted), f.guardHooks(wanted.Guard))
	return []Source{
		{ownName, "//line " + f.shownName() + ":1:1\n" + f.rewritten(edits)},
		{generatedName, fmt.Sprintf(generated, generatedAs, f.unusedName("child"), f.entry.Name)},
	}
}

// Observed returns the file with its calls to package hook, for a program that has it compiled in. Such a
// copy is kept as source, so it is formatted, with //line comments that keep the number of each line.
func (f *File) Observed(wanted Hooks) (string, error) {
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, f.shownName(), f.rewritten(f.hooks(wanted)), 0) // gofmt would move a //line in a doc comment
	if err != nil {
		return "", err
	}
	var numbered bytes.Buffer
	err = (&printer.Config{Mode: printer.SourcePos, Tabwidth: 8}).Fprint(&numbered, positions, tree)
	formatted, formatErr := format.Source(numbered.Bytes())
	return string(formatted), cmp.Or(err, formatErr)
}

// shownName is the file's name, without what a //line comment or a stack dump would misread.
func (f *File) shownName() string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || strings.ContainsRune(`/\:`, r) {
			return '_'
		}
		return r
	}, strings.TrimSpace(f.name))
}

// An edit puts text in place of the source between two positions. It adds no
// line, so each keeps its number.
type edit struct {
	from, to token.Pos
	text     string
}

func replacing(node ast.Node, text string) edit { return edit{node.Pos(), node.End(), text} }
func inserting(at token.Pos, text string) edit  { return edit{at, at, text} }

// importing imports package hook, or the one at a path below it.
func (f *File) importing(name, below string) edit {
	return inserting(f.tree.Name.End(), fmt.Sprintf(`; import %s "reentry/sim/lab/hook%s"`, name, below))
}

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

// hooks returns the edits that let the lab observe the program. Of two at one position, the outer comes first.
func (f *File) hooks(wanted Hooks) (edits []edit) {
	hook := f.unusedName("hook")
	if wanted.Lines {
		edits = f.lineHooks(hook)
	}
	if wanted.Prints {
		edits = append(edits, f.printHooks(hook)...)
	}
	if wanted.Unwinding {
		edits = append(edits, f.unwindingHooks(hook)...)
	}
	if len(edits) > 0 {
		edits = append(edits, f.importing(hook, ""))
	}
	return edits
}

var (
	replaced    = regexp.MustCompile(`^(fmt\.Print(f|ln)?|time\.(Now|Since|Until))$`)
	printsTo    = regexp.MustCompile(`^(fmt\.Fprint(f|ln)?|io\.WriteString)$`)
	takesWriter = regexp.MustCompile(`\.(New|Copy|SetOutput$|MultiWriter$)`)
	isOutput    = regexp.MustCompile(`^os\.Std(out|err)$`)
)

// printHooks routes the file's prints and clock reads through package hook. A print that it misses is
// still recorded, but without its line.
func (f *File) printHooks(hook string) (edits []edit) {
	wrap := func(writer ast.Expr) {
		edits = append(edits, inserting(writer.Pos(), hook+".To("), inserting(writer.End(), ")"))
	}
	stillUsed := map[string]bool{}
	for node := range ast.Preorder(f.tree) {
		switch node := node.(type) {
		case *ast.CallExpr:
			name := f.importedName(node.Fun)
			if len(node.Args) > 0 && (printsTo.MatchString(name) || takesWriter.MatchString(name) && isOutput.MatchString(f.importedName(node.Args[0]))) {
				wrap(node.Args[0])
			}
		case *ast.SelectorExpr:
			if method := node.Sel.Name; (method == "Write" || method == "WriteString") && isOutput.MatchString(f.importedName(node.X)) {
				wrap(node.X)
			}
			if replaced.MatchString(f.importedName(node)) {
				edits = append(edits, replacing(node.X, hook))
				if pkg := spell(node.X); !stillUsed[pkg] { // an unused import would not compile
					stillUsed[pkg], edits = true, append(edits, inserting(f.tree.FileEnd, "\nvar _ = "+pkg+"."+node.Sel.Name+"\n"))
				}
			}
		}
	}
	return edits
}
