package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/lessons/workspace"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

// A checker judges a learner's answers, and prints how they did.
type checker struct {
	printer
	desk practice.Desk

	hint, solution, reset bool
	language              languageFlag
}

func (a *app) checkCommand() *cobra.Command {
	var c checker
	cmd := &cobra.Command{
		Use:   "check [EXERCISE]",
		Short: "Check your answers to the exercises",
		Long: `Run your answer to an exercise, and check what it did. The first time, this
creates your file from the starter code and shows the task.

With a lesson's ID, it checks that lesson's exercises. With no argument, it
checks all of them. The exit status is 0 only if every one passes.`,
		Args:              takes(0, 1),
		ValidArgsFunction: a.complete(exerciseIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			course, err := a.ownCourse()
			if err != nil {
				return err
			}
			a.warn(course)
			c.language.Language = a.language
			check, err := c.choose(cmd.Context(), course, strings.Join(args, ""))
			if err != nil {
				return err
			}
			if a.home == "" {
				return errNoHome
			}
			c.desk = practice.Desk{Runner: a.runner(), Workspace: workspace.In(a.home, course), Progress: progress.Open(a.home, course)}
			defer c.save()
			return check()
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&c.hint, "hint", false, "show the exercise's next hint")
	flags.BoolVar(&c.solution, "solution", false, "show its solution as a diff from the starter, and leave your file as it is")
	flags.BoolVar(&c.reset, "reset", false, "restore the starter code, and keep a copy of your file")
	cmd.MarkFlagsMutuallyExclusive("hint", "solution", "reset")
	a.addLanguageFlag(cmd, languageUsage)
	a.addLimitFlags(cmd)
	return cmd
}

func (c *checker) save() {
	_ = c.desk.Progress.Save() // the notice reports a failure
	if notice := c.desk.Progress.Notice(); notice != "" {
		complain(notice)
	}
}

// choose returns a function that checks the named exercise or lesson, or all of them.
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
	if named := c.language.Language; named != "" {
		exercises = slices.DeleteFunc(slices.Clone(exercises), func(e *lessons.Exercise) bool { return e.In(named) == nil })
	}
	passed := 0
	for _, listed := range exercises {
		e, err := c.open(ctx, listed)
		if err != nil {
			return err
		}
		if !e.File.Exists() {
			c.verdictLine("to do", e)
			continue
		}
		if ok, err := c.passesInAny(ctx, e); err != nil {
			return err
		} else if ok {
			passed++
		}
	}
	c.linef("\n%d of %s passed.", passed, timeline.Plural(len(exercises), "exercise"))
	if passed < len(exercises) {
		c.linef("reentry check EXERCISE shows a task, and reentry play EXERCISE opens it.")
	}
	return c.verdict(passed == len(exercises))
}

// open returns the learner's work on an exercise, in the language that they named or that suits them.
func (c *checker) open(ctx context.Context, e *lessons.Exercise) (*practice.Exercise, error) {
	if c.language.Language == "" {
		return c.desk.Open(c.desk.Choose(ctx, e)), nil
	}
	version, err := c.language.version(e)
	if err != nil {
		return nil, err
	}
	return c.desk.Open(version), nil
}

// passesInAny judges the learner's answer, and if that fails, their answer in the other language.
func (c *checker) passesInAny(ctx context.Context, e *practice.Exercise) (bool, error) {
	passed, err := c.judge(ctx, e)
	if passed || err != nil || e.Twin == nil || c.language.Language != "" {
		return passed, err
	}
	twin := c.desk.Open(e.Twin)
	if !twin.File.Edited() {
		return false, nil
	}
	c.linef("%sThat was in %s. In %s:", text.Spaces(verdictWidth), e.Language().Name(), twin.Language().Name())
	return c.judge(ctx, twin)
}

func (c *checker) one(ctx context.Context, listed *lessons.Exercise) error {
	e, err := c.open(ctx, listed)
	if err != nil {
		return err
	}
	switch {
	case c.hint:
		c.showHints(e)
		return c.err
	case c.solution:
		c.showSolution(e)
		return c.err
	case c.reset:
		return c.restoreStarter(e.File)
	}
	if err := c.desk.Start(e.File); err != nil {
		return fmt.Errorf("cannot create your file: %w", err)
	}
	passed, err := c.judge(ctx, e)
	if err != nil {
		return err
	}
	if passed {
		c.showNext(e.Next())
	} else {
		c.linef("")
		c.prose(e.Task)
		c.linef("Your file is %s", e.File.Path)
		c.linef("Edit it and check again, or add --hint.")
		if e.Twin != nil {
			c.linef("To do it in %s, add --language %s.", e.Twin.Language().Name(), e.Twin.Language())
		}
	}
	return c.verdict(passed)
}

func (c *checker) showNext(next practice.Next) {
	switch {
	case next.Exercise != nil:
		c.linef("\nNext is %s: reentry play %s", next, next.Exercise.ID)
	case next.Lesson != nil:
		c.linef("\nNext is %s: reentry %s", next, next.Lesson.ID)
	case next.Ending != "":
		c.linef("")
		c.prose(next.Ending)
	}
}

// judge prints whether the learner's file passes. It returns an error only for a failure
// that the answer did not cause.
func (c *checker) judge(ctx context.Context, e *practice.Exercise) (bool, error) {
	checked := showWait("Checking " + e.ID)
	verdict, fault, err := e.Check(ctx)
	checked()
	switch {
	case err != nil:
		return false, err
	case verdict.Passes():
		c.verdictLine("pass", e)
		return true, nil
	case fault != nil:
		verdict.Failures = []string{fault.Error()}
	}
	sentences := verdict.Sentences()
	if e.Passed() {
		sentences = append([]string{practice.PassedEarlier}, sentences...)
	}
	c.verdictLine("FAIL", e)
	for _, sentence := range sentences {
		c.linef("%s", strings.Join(text.Indent(text.Spaces(verdictWidth), text.SafeLines(sentence)), "\n"))
	}
	return false, nil
}

const verdictWidth = len("to do  ")

func (c *checker) verdictLine(verdict string, e *practice.Exercise) {
	c.linef("%s%s: %s", text.Fit(verdict, verdictWidth), e.ID, e.Title)
}

func (c *checker) showHints(e *practice.Exercise) {
	for _, hint := range e.TakeHint() {
		c.linef("%s", hint.Title)
		c.prose(hint.Text)
	}
	if !e.HasHint() {
		c.linef("There are no more hints. --solution shows an answer.")
	}
}

func (c *checker) showSolution(e *practice.Exercise) {
	c.prose(e.Explanation)
	c.linef("--- the starter\n+++ a solution")
	for _, line := range e.Diff() {
		c.linef("%s", strings.TrimRight(string(line.Change)+" "+text.Safe(line.Text), " "))
	}
}

func (c *checker) restoreStarter(file workspace.File) error {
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
