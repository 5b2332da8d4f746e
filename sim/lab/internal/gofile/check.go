package gofile

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"strconv"
	"strings"
)

const (
	simPath    = "reentry/sim"
	memoPath   = "reentry/sim/memo"
	tracerPath = "reentry/tracer"
)

var signatures = map[string]string{
	workflowFunc: "func Workflow(ctx *sim.Context) error",
	PlainFunc:    "func Main()",
	EngineFunc: "func Engine(workflow func(Step), host Host), with type Step = func(string, func() int) int " +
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
		case path == simPath, path == memoPath, path == tracerPath:
		case path == "C":
			problems = append(problems, f.problemAt(spec.Path, `cannot import "C": cgo is off, as with it Go cannot detect a deadlock`))
		case first == "reentry", first == "", strings.Contains(first, "."):
			problems = append(problems, f.problemAt(spec.Path, cannotImport(path)))
		}
	}
	return problems
}

// refuseDirective returns a problem for each comment that is this directive.
func (f *File) refuseDirective(directive, text string) (problems []Problem) {
	for _, group := range f.tree.Comments {
		for _, comment := range group.List {
			if strings.HasPrefix(comment.Text, directive) {
				problems = append(problems, f.problemAt(comment, text))
			}
		}
	}
	return problems
}

func (f *File) missingEntry() Problem {
	for _, fn := range nodes[*ast.FuncDecl](f) {
		switch {
		case fn.Name.Name == workflowFunc:
			return f.problemAt(fn.Name, "Workflow is a method, and must be a function: "+signatures[workflowFunc])
		case strings.EqualFold(fn.Name.Name, workflowFunc):
			return f.problemAt(fn.Name, "there is no Workflow to run: rename "+fn.Name.Name+" to Workflow")
		}
	}
	if main := f.declared("main"); main != nil {
		return f.problemAt(main, "there is no Workflow to run: add "+signatures[workflowFunc]+", or rename main to Main to trace a plain program")
	}
	return f.problemAt(f.tree.Name, "there is no Workflow to run: add "+signatures[workflowFunc])
}

func spell(typ ast.Expr) string { return types.ExprString(ast.Unparen(typ)) }

var (
	complaint = regexp.MustCompile(`^([^:]+):(\d+)(?::(\d+))?: (.*)`)
	copyPlace = regexp.MustCompile(`(:\d+)\[.*?program\.go:\d+:\d+\]`) // the compiler adds where the copy has it
	notInStd  = regexp.MustCompile(`^package (\S+) is not in std`)
)

// Explain returns the problems that the go tool's output finds with the file.
func (f *File) Explain(output string) (problems []Problem) {
	var ours, misfit bool
	for line := range strings.SplitSeq(output, "\n") {
		line = copyPlace.ReplaceAllString(line, "$1")
		if ours && strings.HasPrefix(line, "\t") {
			problems[len(problems)-1].Text += "; " + strings.TrimSpace(line)
			continue
		}
		parts := complaint.FindStringSubmatch(strings.TrimSpace(line))
		if ours = parts != nil && strings.TrimLeft(parts[1], `./\`) == strings.TrimLeft(f.shownName(), "."); !ours {
			misfit = misfit || parts != nil && strings.HasSuffix(parts[1], generatedName) && strings.Contains(parts[4], f.entry.Name)
			continue
		}
		p := Problem{Text: parts[4]}
		p.Line, _ = strconv.Atoi(parts[2])
		p.Column, _ = strconv.Atoi(parts[3]) // there may be none
		if missing := notInStd.FindStringSubmatch(p.Text); missing != nil {
			p.Text = cannotImport(missing[1])
		}
		problems = append(problems, p)
	}
	if misfit {
		problems = append(problems, f.problemAt(f.entry, f.entry.Name+" has the wrong signature: it must be "+signatures[f.entry.Name]))
	}
	return problems
}
