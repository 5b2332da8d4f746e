// Package practice is the one way through an exercise: start it, have an answer
// judged, take hints, see the solution, start over. The check command, plain
// mode and the playground only present it.
package practice

import (
	"context"
	"errors"
	"fmt"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/lessons/workspace"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/runner"
)

// A Desk is what a learner works with. What an exercise records in Progress is
// on disk once its owner saves it.
type Desk struct {
	Runner    runner.Runner
	Workspace workspace.Workspace
	Progress  *progress.Store
}

// Start makes one of the learner's files, unless they have it already.
func (d Desk) Start(file workspace.File) error {
	if err := file.Create(); err != nil {
		return err
	}
	_ = d.Runner.Lab.Module(d.Workspace.Root) // only an editor's completion needs it
	return nil
}

// An Exercise is one learner's work on an exercise.
type Exercise struct {
	*lessons.Exercise
	File workspace.File // their answer; its Reset starts over

	desk Desk
}

// Open finds the learner's work on one version of an exercise. It creates nothing.
func (d Desk) Open(e *lessons.Exercise) *Exercise { return &Exercise{e, d.Workspace.Answer(e), d} }

// Choose returns the version of an exercise for a learner who has named no
// language: the one that they edited last; or else, of those that can run here,
// the one that they opened; or else Go.
func (d Desk) Choose(ctx context.Context, e *lessons.Exercise) *lessons.Exercise {
	if e.Twin == nil {
		return e
	}
	inGo, inJS := d.Open(e.In(lessons.Go)), d.Open(e.In(lessons.JavaScript))
	latest, other := inGo, inJS
	if inJS.File.Saved().After(inGo.File.Saved()) {
		latest, other = inJS, inGo
	}
	switch {
	case latest.File.Edited():
		return latest.Exercise
	case other.File.Edited():
		return other.Exercise
	case latest == inGo && d.hasGo(ctx):
		return inGo.Exercise
	}
	return inJS.Exercise
}

func (d Desk) hasGo(ctx context.Context) bool {
	_, err := d.Runner.Lab.Toolchain(ctx)
	return err == nil
}

// Check judges the learner's file as it is on disk. If it cannot be read or does
// not compile, that is a fault. An error is of a failure that is not the answer's.
func (e *Exercise) Check(ctx context.Context) (verdict lessons.Verdict, fault, err error) {
	answer, fault := lab.ReadProgram(e.File.Path)
	if fault != nil {
		return verdict, fault, nil
	}
	verdict, err = e.Submit(ctx, runner.Answer(answer), e.desk.Runner.Run)
	if err == nil {
		verdict, err = e.Settle(ctx, verdict, runner.Answer(answer))
	}
	if _, faulty := errors.AsType[*lab.CompileError](err); faulty {
		return verdict, err, nil
	}
	return verdict, nil, err
}

// Submit judges an answer, which need not be saved, by the exercise's own run.
// If that leaves the verdict pending, [Exercise.Settle] does the rest.
func (e *Exercise) Submit(ctx context.Context, answer lessons.Program, run lessons.Runner) (lessons.Verdict, error) {
	return e.record(e.Try(ctx, answer, run))
}

// Settle makes the other runs that an answer is judged by.
func (e *Exercise) Settle(ctx context.Context, first lessons.Verdict, answer lessons.Program) (lessons.Verdict, error) {
	return e.record(e.Probe(ctx, first, answer, e.desk.Runner.Run, e.desk.Runner.Verify))
}

func (e *Exercise) record(verdict lessons.Verdict, err error) (lessons.Verdict, error) {
	if verdict.Passes() && !e.Passed() {
		e.desk.Progress.Pass(e.Exercise)
	}
	return verdict, err
}

// PassStands is what to tell a learner whose file falls short in an exercise that they have passed.
const PassStands = "You have passed this exercise before, and that stands."

// Passed reports whether any of the learner's answers has ever passed.
func (e *Exercise) Passed() bool { return e.desk.Progress.Passed(e.Exercise) }

// A Hint is one that the learner has taken.
type Hint struct {
	Title string // "Hint 1 of 3"
	Text  string // Markdown
}

// Taken returns the hints that the learner has asked for, in any sitting.
func (e *Exercise) Taken() []Hint {
	hints := make([]Hint, e.desk.Progress.Hints(e.Exercise))
	for i := range hints {
		hints[i] = Hint{fmt.Sprintf("Hint %d of %d", i+1, len(e.Hints)), e.Hints[i]}
	}
	return hints
}

// HasHint reports whether there is a hint left to take.
func (e *Exercise) HasHint() bool { return len(e.Taken()) < len(e.Hints) }

// TakeHint adds the next hint, if there is one, to those taken, and returns them.
func (e *Exercise) TakeHint() []Hint {
	if e.HasHint() {
		e.desk.Progress.ShowHints(e.Exercise, len(e.Taken())+1)
	}
	return e.Taken()
}
