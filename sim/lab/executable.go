package lab

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"reentry/sim/host/node"
	"reentry/sim/lab/internal/gofile"
)

// An executable is a program that is ready to run.
type executable struct {
	Program
	path      string
	runtime   string // empty for Go
	interrupt string // empty for a plain program
	seed      uint64 // of an engine's trial
	release   func()
	forgets   bool // a run leaves nothing in its process for the next
}

func (l Lab) prepare(ctx context.Context, p Program, interrupt string, spec Spec) (_ executable, err error) {
	code := executable{Program: p.cleaned(), path: l.Self, release: func() {}}
	var offered []string
	if code.runtime, offered, err = inspect(code.Program, spec.Runtime); err != nil {
		return executable{}, err
	}
	if spec.Function != "" && code.runtime != Node {
		return executable{}, &Refusal{Text: fmt.Sprintf("%s does not run as an Inngest function, so none is %q", p.File, spec.Function)}
	}
	if code.interrupt, err = chooseInterrupt(code.Program, offered, interrupt); err != nil {
		return executable{}, err
	}
	if err = l.prepareTrial(&code); err != nil {
		return executable{}, err
	}
	if code.runtime == Node {
		_, err = node.Path()
	} else if code.language() != "js" && code.Builtin == "" {
		hooks := gofile.Hooks{Prints: true, Unwinding: spec.Stacks, Lines: spec.Lines, Guard: gofile.Watched}
		if spec.Simulation.sealed() {
			hooks.Guard = gofile.Sealed
		}
		code.path, code.release, err = l.build(ctx, code.Program, hooks)
	}
	if err == nil && code.path == "" {
		code.path, err = os.Executable()
	}
	if err != nil {
		return executable{}, err
	}
	return code, nil
}

func chooseInterrupt(p Program, offered []string, name string) (string, error) {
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
