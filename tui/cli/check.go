package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/lessons/workspace"
	"reentry/sim/lab"
	"reentry/tui/internal/markdown"
	"reentry/tui/internal/runner"
	"reentry/tui/internal/text"
)

// A checker judges a learner's answers, and prints how they did.
type checker struct {
	printer
	runner    runner.Runner
	progress  *progress.Store
	workspace workspace.Workspace

	hint, solution, reset bool
}

func (a *app) checkCommand() *cobra.Command {
	var c checker
	cmd := &cobra.Command{
		Use:   "check [EXERCISE]",
		Short: "Check your answers to the exercises",
		Long: `Run your answer to an exercise, and judge it by what it did. The first time, this
makes your file from the starter and shows the task.

With a lesson's ID, or with nothing, it goes through that lesson's exercises or
all of them. The status is 0 only if every one passes.`,
		Args:              takes(0, 1),
		ValidArgsFunction: a.complete(exerciseIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			course, err := a.courseToRun()
			if err != nil {
				return err
			}
			check, err := c.choose(cmd.Context(), course, strings.Join(args, ""))
			if err != nil {
				return err
			}
			if a.home == "" {
				return errNoHome
			}
			c.runner, c.progress, c.workspace = a.runner(), progress.Open(a.home, course), workspace.In(a.home, course)
			defer c.save()
			return check()
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&c.hint, "hint", false, "show the exercise's next hint")
	flags.BoolVar(&c.solution, "solution", false, "show its solution, and leave your file as it is")
	flags.BoolVar(&c.reset, "reset", false, "put its starter back, and keep a copy of your file")
	cmd.MarkFlagsMutuallyExclusive("hint", "solution", "reset")
	a.addLimitFlags(cmd)
	return cmd
}

func (c *checker) save() {
	_ = c.progress.Save() // the notice tells of a failure
	if notice := c.progress.Notice(); notice != "" {
		complain(notice)
	}
}

// choose returns the checking that a name asks for.
func (c *checker) choose(ctx context.Context, course *lessons.Course, name string) (check func() error, err error) {
	e, err := course.Exercise(name)
	lesson, noLesson := course.Lesson(name)
	if noLesson == nil && len(lesson.Exercises) == 1 {
		e, err = lesson.Exercises[0], nil
	}
	switch {
	case err == nil:
		return func() error { return c.one(ctx, e) }, nil
	case name != "" && noLesson != nil:
		return nil, err
	case c.hint || c.solution || c.reset:
		return nil, usagef("name one exercise: reentry list shows them")
	case name != "":
		return func() error { return c.all(ctx, lesson.Exercises) }, nil
	}
	return func() error { return c.all(ctx, course.Exercises()) }, nil
}

func (c *checker) all(ctx context.Context, exercises []*lessons.Exercise) error {
	passed := 0
	for _, e := range exercises {
		if !c.workspace.Answer(e).Exists() {
			c.verdictLine("to do", e)
			continue
		}
		if ok, err := c.judge(ctx, e); err != nil {
			return err
		} else if ok {
			passed++
		}
	}
	c.linef("\n%d of %s passed.", passed, count(len(exercises), "exercise"))
	if passed < len(exercises) {
		c.linef("reentry check EXERCISE shows a task, and reentry play EXERCISE opens it.")
	}
	return c.verdict(passed == len(exercises))
}

func (c *checker) one(ctx context.Context, e *lessons.Exercise) error {
	file := c.workspace.Answer(e)
	switch {
	case c.hint:
		c.showHints(e)
		return c.err
	case c.solution:
		c.prose(e.Explanation)
		c.source(e.Solution.Source)
		return c.err
	case c.reset:
		return c.putBack(file)
	}
	if err := errors.Join(file.Create(), c.runner.Lab.Module(c.workspace.Root)); err != nil && !file.Exists() {
		return fmt.Errorf("cannot make your file: %w", err)
	}
	passed, err := c.judge(ctx, e)
	if err != nil {
		return err
	}
	if !passed {
		c.linef("")
		c.prose(e.Task)
		c.linef("Your file is %s", file.Path)
		c.linef("Edit it and check again, or add --hint.")
	}
	return c.verdict(passed)
}

// judge prints whether the learner's file passes. Its error is of a failure
// that is not the answer's.
func (c *checker) judge(ctx context.Context, e *lessons.Exercise) (bool, error) {
	failures, err := c.failures(ctx, e)
	if err != nil {
		return false, err
	}
	if len(failures) == 0 {
		c.progress.Pass(e)
		c.verdictLine("pass", e)
		return true, nil
	}
	c.verdictLine("FAIL", e)
	for _, failure := range failures {
		c.linef("%s", strings.Join(text.Indent(text.Spaces(verdictWidth), text.SafeLines(failure)), "\n"))
	}
	return false, nil
}

func (c *checker) failures(ctx context.Context, e *lessons.Exercise) ([]string, error) {
	answer, err := lab.ReadProgram(c.workspace.Answer(e).Path)
	if err != nil {
		return []string{err.Error()}, nil
	}
	defer showWait("Checking " + e.ID)()
	t, err := c.runner.Run(ctx, e.Scenario(runner.Answer(answer)))
	if _, faulty := errors.AsType[*lab.CompileError](err); faulty {
		return []string{err.Error()}, nil
	} else if err != nil {
		return nil, err
	}
	return e.Judge(t), nil
}

const verdictWidth = len("to do  ")

func (c *checker) verdictLine(verdict string, e *lessons.Exercise) {
	c.linef("%s%s: %s", text.Fit(verdict, verdictWidth), e.ID, e.Title)
}

func (c *checker) showHints(e *lessons.Exercise) {
	shown := min(c.progress.Hints(e)+1, len(e.Hints))
	c.progress.ShowHints(e, shown)
	for i, hint := range e.Hints[:shown] {
		c.linef("Hint %d of %d", i+1, len(e.Hints))
		c.prose(hint)
	}
	if shown == len(e.Hints) {
		c.linef("There are no more hints. --solution shows an answer.")
	}
}

func (c *checker) putBack(file workspace.File) error {
	kept, err := file.Reset()
	if kept != "" {
		c.linef("Your version is kept as %s", kept)
	}
	if err != nil {
		return err
	}
	c.linef("The starter is in %s", file.Path)
	return c.err
}

func (c *checker) prose(source string) {
	if source != "" {
		c.linef("%s\n", strings.Join(markdown.Plain(source, pageWidth), "\n"))
	}
}

func (c *checker) source(code string) { c.linef("%s", strings.TrimRight(code, "\n")) }
