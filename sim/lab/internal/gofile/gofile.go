// Package gofile turns a learner's Go file into a main package, and reports errors with the file's own
// line numbers.
package gofile

import (
	"cmp"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
)

// A Problem is one error in the file.
type Problem struct {
	Line, Column int // from 1; 0 where there is none
	Text         string
}

// The functions that can be run. If a file has several, the first in this list is run.
const (
	workflowFunc = "Workflow"
	plainFunc    = "Main"
	engineFunc   = "Engine"
)

// A File is a program that parses and has a function to run.
type File struct {
	name, source string
	positions    *token.FileSet
	tree         *ast.File
	entry        *ast.Ident // where that function is declared
}

// Parse returns the file, or the problems that show without a compiler.
func Parse(name, source string) (*File, []Problem) {
	f, err := parse(name, source)
	if faults, ok := errors.AsType[scanner.ErrorList](err); ok {
		var problems []Problem
		for _, fault := range faults {
			problems = append(problems, Problem{fault.Pos.Line, fault.Pos.Column, fault.Msg})
		}
		if !f.tree.Package.IsValid() {
			problems[0].Text += ": a Go file begins with a line such as package order"
		}
		return nil, problems[:1] // the rest mostly follow from the first
	}
	if problems := slices.Concat(f.checkImports(), f.checkEmbeds(), f.checkEntry()); len(problems) > 0 {
		return nil, problems
	}
	return f, nil
}

// IsPlain reports whether source has a Main and no Workflow, as far as it parses.
func IsPlain(source string) bool { return entersAt(source, plainFunc) }

// IsEngine reports whether source has only an Engine to run, as far as it parses.
func IsEngine(source string) bool { return entersAt(source, engineFunc) }

func entersAt(source, name string) bool {
	f, _ := parse("", source)
	return f.entry != nil && f.entry.Name == name
}

func parse(name, source string) (*File, error) {
	f := &File{name: name, source: source, positions: token.NewFileSet()}
	var err error
	f.tree, err = parser.ParseFile(f.positions, "", source, parser.ParseComments|parser.SkipObjectResolution)
	f.entry = cmp.Or(f.declared(workflowFunc), f.declared(plainFunc), f.declared(engineFunc))
	return f, err
}

// declared finds a function or variable of the package.
func (f *File) declared(name string) *ast.Ident {
	if fn := f.function(name); fn != nil {
		return fn.Name
	}
	for _, values := range specs[*ast.ValueSpec](f.tree) {
		if i := slices.IndexFunc(values.Names, func(id *ast.Ident) bool { return id.Name == name }); i >= 0 {
			return values.Names[i]
		}
	}
	return nil
}

func (f *File) function(name string) *ast.FuncDecl {
	for _, decl := range f.tree.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Name.Name == name {
			return fn
		}
	}
	return nil
}

// specs returns the package's declarations of one kind.
func specs[Spec ast.Spec](tree *ast.File) (found []Spec) {
	for _, decl := range tree.Decls {
		if group, ok := decl.(*ast.GenDecl); ok {
			for _, spec := range group.Specs {
				if spec, ok := spec.(Spec); ok {
					found = append(found, spec)
				}
			}
		}
	}
	return found
}

func (f *File) problemAt(node ast.Node, text string) Problem {
	at := f.positions.PositionFor(node.Pos(), false)
	return Problem{at.Line, at.Column, text}
}
