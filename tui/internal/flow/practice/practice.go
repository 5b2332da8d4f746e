// Package practice holds a learner's work on an exercise: their answer, its verdict,
// the hints and the solution. The check command and the playground both use it.
package practice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/lessons/workspace"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/runner"
)

// A Desk holds a learner's runner, files and progress. Exercises record passes
// and hints in Progress, and the caller must save it.
type Desk struct {
	Runner    runner.Runner
	Workspace workspace.Workspace
	Progress  *progress.Store
}

// Start creates one of the learner's files, unless it exists.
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

// Choose returns the version of an exercise for a learner who has not named a
// language. It prefers the one that they edited last, then the one that has their earlier engine, then the course's
// language, then the one that they opened last, then Go. A Go starter is chosen only if Go is installed.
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
	case inJS.File.Carried() != "" && inGo.File.Carried() == "":
		return inJS.Exercise
	case inGo.File.Carried() != "" && inJS.File.Carried() == "":
		return inGo.Exercise
	case cmp.Or(d.Progress.Language(), latest.Language()) == lessons.Go:
		if _, err := d.Runner.Lab.Toolchain(ctx); err == nil {
			return inGo.Exercise
		}
	}
	return inJS.Exercise
}

// Check judges the learner's file as it is on disk. If the file cannot be read or does
// not compile, invalid says why. Any failure that the answer did not cause is in err.
func (e *Exercise) Check(ctx context.Context) (verdict lessons.Verdict, invalid, err error) {
	answer, invalid := lab.ReadProgram(e.File.Path)
	if invalid != nil {
		return verdict, invalid, nil
	}
	verdict, err = e.Submit(ctx, answer, e.desk.Runner.Run)
	if err == nil {
		verdict, err = e.Settle(ctx, verdict, answer)
	}
	if _, ok := errors.AsType[*lab.CompileError](err); ok {
		return verdict, err, nil
	}
	return verdict, nil, err
}

// Submit judges an answer, which need not be saved, by the exercise's own run.
// If that leaves the verdict pending, [Exercise.Settle] does the rest.
func (e *Exercise) Submit(ctx context.Context, answer lessons.Program, run lessons.Runner) (lessons.Verdict, error) {
	verdict, err := e.Try(ctx, answer, run)
	e.record(verdict, answer)
	return verdict, err
}

// Settle makes the other runs that an answer is judged by.
func (e *Exercise) Settle(ctx context.Context, first lessons.Verdict, answer lessons.Program) (lessons.Verdict, error) {
	verdict, err := e.Probe(ctx, first, answer, e.desk.Runner.Run, e.desk.Runner.Verify)
	e.record(verdict, answer)
	return verdict, err
}

func (e *Exercise) record(verdict lessons.Verdict, answer lessons.Program) {
	if !verdict.Passes() {
		return
	}
	if !e.Passed() {
		e.desk.Progress.Pass(e.Exercise)
	}
	_ = e.desk.Workspace.Carry(e.Exercise, answer.Source) // the next exercise still has its starter
}

// PassedEarlier is shown when a file fails an exercise that the learner has passed.
const PassedEarlier = "This exercise passed earlier, but your file fails now. Your progress keeps the earlier pass."

// Passed reports whether any of the learner's answers has ever passed.
func (e *Exercise) Passed() bool { return e.desk.Progress.Passed(e.Exercise) }

// A Hint is one that the learner has taken.
type Hint struct {
	Title string // "Hint 1 of 3"
	Text  string // Markdown
}

// Taken returns the hints that the learner has asked for, now or earlier.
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

// Next is what follows an exercise. At most one of its fields is set.
type Next struct {
	Exercise *lessons.Exercise
	Lesson   *lessons.Lesson
	Ending   string // Markdown
}

// Next returns the lesson's next exercise that the learner has not passed, in the same
// language. If there is none, it returns the course's ending or the next lesson.
func (e *Exercise) Next() Next {
	course := e.desk.Workspace.Course
	for _, lesson := range course.Lessons {
		i := slices.IndexFunc(lesson.Exercises, func(other *lessons.Exercise) bool { return other.ID == e.ID })
		if i < 0 {
			continue
		}
		for _, later := range lesson.Exercises[i+1:] {
			if !e.desk.Progress.Passed(later) {
				return Next{Exercise: cmp.Or(later.In(e.Language()), later)}
			}
		}
		if e.Ending == "" {
			return Next{Lesson: course.After(lesson)}
		}
	}
	return Next{Ending: e.Ending}
}

// String names it, as in `the lesson "Replay"`. It is empty if nothing follows.
func (n Next) String() string {
	switch {
	case n.Exercise != nil:
		return fmt.Sprintf(`the exercise "%s"`, n.Exercise.Title)
	case n.Lesson != nil:
		return fmt.Sprintf(`the lesson "%s"`, n.Lesson.Title)
	case n.Ending != "":
		return "the end of the course"
	}
	return ""
}

// A Change is what the solution does to a line, as a diff marks it.
type Change string

// The changes.
const (
	Kept    Change = " "
	Removed Change = "-"
	Added   Change = "+"
)

// A Line is one line of a diff.
type Line struct {
	Change Change
	Number int // from 1: in the starter if it was removed, and else in the solution
	Text   string
}

// Diff returns the whole solution, with the starter's removed lines in their places.
func (e *Exercise) Diff() []Line { return diff(e.Starter.Source, e.Solution.Source) }

func diff(before, after string) []Line {
	before, after = strings.TrimRight(before, "\n")+"\n", strings.TrimRight(after, "\n")+"\n"
	unified, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), len(before)) // its own edits always apply
	var lines []Line
	seen := map[Change]int{}
	for _, hunk := range unified.Hunks {
		for _, line := range hunk.Lines {
			change := map[udiff.OpKind]Change{udiff.Equal: Kept, udiff.Delete: Removed, udiff.Insert: Added}[line.Kind]
			seen[change]++
			number := seen[Kept] + seen[Added]
			if change == Removed {
				number = seen[Kept] + seen[Removed]
			}
			lines = append(lines, Line{change, number, strings.TrimSuffix(line.Content, "\n")})
		}
	}
	return lines
}
