package lab

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// An executable is a program that is ready to run.
type executable struct {
	Program
	executor  Executor // nil to start the binary at path
	path      string
	runtime   string // empty for Go
	interrupt string // empty for a plain program
	seed      uint64 // of an engine's trial
	release   func()
	stateless bool // a run leaves no state in its process
}

func (l Lab) prepare(ctx context.Context, p Program, interrupt string, spec Spec) (_ executable, err error) {
	code := executable{Program: p.cleaned(), release: func() {}}
	var offered []string
	if code.runtime, offered, err = inspect(code.Program, spec.Runtime); err != nil {
		return code, err
	}
	if spec.Function != "" && code.runtime != Node {
		return code, &Refusal{Text: fmt.Sprintf("%s does not run as an Inngest function, so none is %q", p.File, spec.Function)}
	}
	if code.interrupt, err = chooseInterrupt(code.Program, offered, interrupt); err != nil {
		return code, err
	}
	if err = l.prepareTrial(&code); err != nil {
		return code, err
	}
	if l.Executor != nil && code.runtime == Goja {
		// A job that is abandoned leaves its goroutine behind, which only a child that can be ended may do.
		code.executor, code.stateless = l.Executor, spec.Simulation != nil && l.Executor != InProcess{}
		return code, nil
	}
	err = l.findBinary(ctx, &code, spec)
	return code, err
}

func chooseInterrupt(p Program, offered []string, name string) (string, error) {
	if offered == nil {
		return "", nil
	}
	name = cmp.Or(strings.ToLower(name), offered[0])
	forLessons := p.language() == "go" && (name == "select" || name == "resume")
	if name == NoInterrupt && offered[0] == "channel" {
		return offered[0], nil // a generator always stops at each step
	}
	if !forLessons && name != NoInterrupt && !slices.Contains(offered, name) {
		return "", fmt.Errorf("%s does not run under the interrupt %q: choose from %s", p.File, name, strings.Join(offered, ", "))
	}
	return name, nil
}
