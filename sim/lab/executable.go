package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"reentry/sim/js"
	"reentry/sim/lab/internal/gofile"
)

// An executable is a program that is ready to run.
type executable struct {
	Program
	path      string
	interrupt string // empty for a plain program
	seed      uint64 // of an engine's trial
	release   func()
	forgets   bool // a run leaves nothing in its process for the next
}

func (l Lab) prepare(ctx context.Context, p Program, interrupt string, spec Spec) (_ executable, err error) {
	code := executable{Program: p.cleaned(), path: l.Self, release: func() {}}
	if code.interrupt, err = chooseInterrupt(code.Program, interrupt); err != nil {
		return executable{}, err
	}
	if err = l.prepareTrial(&code); err != nil {
		return executable{}, err
	}
	if code.language() == "js" {
		err = checkJS(code.Program)
	} else if code.Builtin == "" {
		code.path, code.release, err = l.build(ctx, code.Program, gofile.Hooks{Prints: true, Unwinding: spec.Stacks, Lines: spec.Lines})
	}
	if err == nil && code.path == "" {
		code.path, err = os.Executable()
	}
	if err != nil {
		return executable{}, err
	}
	return code, nil
}

func chooseInterrupt(p Program, name string) (string, error) {
	offered := Interrupts(p)
	if offered == nil {
		return "", nil
	}
	name = cmp.Or(strings.ToLower(name), offered[0])
	forLessons := p.language() == "go" && (name == "select" || name == "resume")
	if name == NoInterrupt && offered[0] == "channel" {
		return offered[0], nil // a generator that is asked again would have to be driven another way
	}
	if !forLessons && name != NoInterrupt && !slices.Contains(offered, name) {
		return "", fmt.Errorf("%s does not run under the interrupt %q: choose from %s", p.File, name, strings.Join(offered, ", "))
	}
	return name, nil
}

func checkJS(p Program) error {
	if err := checkText([]byte(p.Source)); err != nil {
		return &CompileError{File: p.File, Problems: []Problem{{Text: err.Error()}}}
	}
	_, err := inspectJS(p)
	if syntax, ok := errors.AsType[*js.SyntaxError](err); ok {
		return &CompileError{File: p.File, Problems: []Problem{{Line: syntax.Line, Column: syntax.Column, Text: syntax.Text}}}
	}
	return err
}
