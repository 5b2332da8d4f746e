package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"reentry/sim/host/goja"
	"reentry/sim/internal/child"
	"reentry/sim/internal/trial"
	"reentry/sim/js"
	"reentry/sim/mock"
	"reentry/tracer"
)

// An executable is a program that is ready to run.
type executable struct {
	Program
	executor  Executor // nil to start the binary at path
	path      string
	runtime   string // empty for Go
	interrupt string // empty for a plain program
	seed      uint64 // of an engine's trial
	stateless bool   // a run leaves no state in its process
}

func (l Lab) prepare(ctx context.Context, p Program, interrupt string, spec Spec) (_ executable, err error) {
	code := executable{Program: p.cleaned()}
	var offered []string
	if code.runtime, offered, err = inspect(code.Program, spec.Runtime, spec.Simulation.sealed()); err != nil {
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

// trialTime is plenty for a trial, which takes milliseconds, and soon stops an engine that loops forever.
const trialTime = 3 * time.Second

var errOnlyRun = errors.New("an engine is tested once, in one process and with its own memo, so it takes no other action and no database")

// IsEngine reports whether p defines a learner's engine instead of a workflow.
func IsEngine(p Program) bool { return slices.Contains(Interrupts(p), trial.Yours) }

func (e executable) isTrial() bool { return e.interrupt == trial.Yours || e.interrupt == trial.Sim }

// prepareTrial seeds the generated workflow from the engine's source, so an answer can't hard-code its IDs
// or values. If sim is to run the workflow, sim's source replaces the file.
func (l Lab) prepareTrial(code *executable) error {
	if !code.isTrial() {
		return nil
	}
	if code.seed = uint64(crc32.ChecksumIEEE([]byte(code.Source))); code.interrupt == trial.Yours {
		return nil
	}
	if l.Engine == nil {
		return errors.New("there is no source of sim to show")
	}
	source, err := fs.ReadFile(l.Engine, trial.SimFile)
	if err != nil {
		return fmt.Errorf("cannot read sim's source: %w", err)
	}
	code.Program = Program{File: trial.SimFile, Source: string(source), Builtin: trial.SimFile}
	return nil
}

// checkTrial refuses options that a trial doesn't support, and shortens the default time limit.
func (s *Session) checkTrial() error {
	if !s.code.isTrial() {
		return nil
	}
	if s.spec.Durable || len(s.spec.Results) > 0 {
		return errOnlyRun
	}
	if s.spec.Limits.Time == DefaultLimits.Time {
		s.spec.Limits.Time = trialTime
	}
	_, err := trial.Draw(s.spec.Input, s.code.seed)
	return err
}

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
