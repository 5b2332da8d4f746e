package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
	"strings"
	"time"

	"reentry/sim/internal/trial"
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
