package lab

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"reentry/sim/host/goja"
	"reentry/sim/internal/child"
	"reentry/sim/js"
	"reentry/sim/mock"
	"reentry/tracer"
)

// The runtimes of JavaScript.
const (
	Goja = "goja"
	Node = "node"
)

// A Refusal is an error in how a program was asked to run.
type Refusal = js.Refusal

func (p Program) forJS() js.Options {
	return js.Options{File: p.File, Source: p.Source, Path: p.Path, Bundler: bundler}
}

// inspect chooses the runtime for p, unless one was asked for, and returns the interrupts that p can use there.
func inspect(p Program, asked string, mocked bool) (runtime string, interrupts []string, err error) {
	if p.language() != "js" {
		return "", goInterrupts(p), nil
	}
	if err := CheckText([]byte(p.Source)); err != nil {
		return "", nil, p.compileError(Problem{Text: err.Error()})
	}
	if slices.Contains([]string{".jsx", ".tsx"}, strings.ToLower(filepath.Ext(p.File))) {
		if asked = cmp.Or(asked, Node); asked == Goja {
			return "", nil, fmt.Errorf("%s may hold JSX, which runs in %s and not on %s", p.File, Node, Goja)
		}
	}
	switch asked {
	case "", Goja:
		runtime = Goja
		interrupts, err = goja.Inspect(p.forJS())
		// Importing a package fails on goja, though a require fails only when it runs.
		mayUsePackage := err != nil || strings.Contains(p.Source, "require")
		if asked == Goja || !mayUsePackage || !importsInngest(p) {
			break
		}
		fallthrough
	case Node:
		runtime = Node
		interrupts, err = inspectForNode(p, mocked)
	default:
		return "", nil, fmt.Errorf("there is no runtime %q: choose %s or %s", asked, Goja, Node)
	}
	if syntax, ok := errors.AsType[*js.SyntaxError](err); ok {
		err = p.compileError(Problem{syntax.Line, syntax.Column, syntax.Text})
	}
	return runtime, interrupts, err
}

// ServeOn is the child's side of an [Executor]. It runs jobs on goja until one ends the child, and returns
// an exit status. Closing quit stops the program and reports the line that it was on.
func ServeOn(in io.Reader, out io.Writer, quit <-chan struct{}) (status int) {
	link, err := child.Connect(in, out)
	if err != nil {
		return 1
	}
	run := func(link *child.Link) (tracer.Outcome, error) { return goja.Run(optionsFor(link, quit)) }
	return link.RunAll(child.Program{JavaScript: run}, func() error { return nil })
}

// optionsFor adds what only JavaScript needs to the options of the link's job.
func optionsFor(link *child.Link, quit <-chan struct{}) js.Options {
	job := link.Job()
	options := js.Options{
		Options: link.Options(), File: job.File, Source: job.Source, Path: job.Path, Bundler: bundler,
		Seed: job.Seed, Lines: job.Lines, Stacks: job.Stacks, Holders: job.Holders, Brief: job.Brief,
		Stop: quit, Now: link.DateClock(), Returned: link.Returned,
	}
	if s := job.Simulation; s != nil {
		options.Random, options.Offline = rand.New(rand.NewPCG(s.Seed[0], s.Seed[1])).Float64, s.Offline
		options.Mocked = s.Scratch != ""
		if s.Offline && job.Runtime != Node {
			options.Service = mock.NewService(job, link.Send)
		}
	}
	return options
}
