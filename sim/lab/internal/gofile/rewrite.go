package gofile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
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
%[4]s

func main() { %[2]s.Serve(%[2]s.Program{%[3]s: %[3]s}) }
`

// AsMain returns a main package that serves the program to the lab, with the
// hooks that are wanted. Each line keeps its number, and the file
// keeps its name, wherever it is built.
func (f *File) AsMain(wanted Hooks) []Source {
	edits := []edit{replacing(f.tree.Name, "main")}
	// The learner's own main is compiled but never called. Starting from an init instead would run the program
	// locked to a thread.
	if fn := f.function("main"); fn != nil {
		edits = append(edits, replacing(fn.Name, "_   "))
	}
	hooks, hookImport := f.hooks(wanted)
	guards, imports := f.guardHooks(wanted.Guard)
	if hookImport != "" {
		imports = append(imports, hookImport)
	}
	for _, line := range imports {
		edits = append(edits, inserting(f.tree.Name.End(), "; "+line))
	}
	edits = slices.Concat(edits, hooks, guards)
	return []Source{
		{ownName, "//line " + f.shownName() + ":1:1\n" + f.rewritten(edits)},
		{generatedName, fmt.Sprintf(generated, generatedAs, f.unusedName("child"), f.entry.Name, f.offlineImport())},
	}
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
			misfit = misfit || parts != nil && strings.HasSuffix(parts[1], generatedName) && strings.Contains(parts[4], "cannot use")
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
		problems = append(problems, f.wrongSignature())
	}
	return problems
}
