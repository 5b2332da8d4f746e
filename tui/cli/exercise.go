package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/lessons/workspace"
	"reentry/tui"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

// A checker judges a learner's answers, and prints how they did.
type checker struct {
	*app
	desk practice.Desk

	hint, solution, reset bool
}

func (a *app) checkCommand() *cobra.Command {
	c := &checker{app: a}
	cmd := &cobra.Command{
		Use:   "check [EXERCISE]",
		Short: "Check your answers to the exercises",
		Long: `Run your answer to an exercise, and check what it did. The first time, this
creates your file from the starter code and shows the task.

With a lesson's ID, it checks that lesson's exercises. With no argument, it
checks all of them. The exit status is 0 only if every one passes.`,
		ValidArgsFunction: a.complete(exerciseIDs),
		RunE:              withArgument(c.check),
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

// check judges the named exercise, or those of the named lesson, or all of them.
func (c *checker) check(ctx context.Context, name string) error {
	course, err := c.ownCourse()
	if err != nil {
		return err
	}
	c.warn(course)
	exercises := course.Exercises()
	e, unknown := course.Exercise(name)
	if lesson, err := course.Lesson(name); err == nil {
		if exercises = lesson.Exercises; len(exercises) == 1 {
			e = exercises[0]
		}
	} else if e == nil && name != "" {
		return unknown
	}
	switch {
	case e == nil && (c.hint || c.solution || c.reset):
		return usagef("name one exercise: reentry list shows them")
	case c.home == "":
		return errNoHome
	}
	c.desk = practice.Desk{Runner: c.runner, Workspace: workspace.In(c.home, course), Progress: progress.Open(c.home, course)}
	defer c.save()
	if e == nil {
		return c.all(ctx, exercises)
	}
	return c.one(ctx, e)
}

func (c *checker) all(ctx context.Context, exercises []*lessons.Exercise) error {
	if c.language != "" {
		exercises = slices.DeleteFunc(slices.Clone(exercises), func(e *lessons.Exercise) bool { return e.In(c.language) == nil })
	}
	passed := 0
	for _, listed := range exercises {
		if e := c.open(ctx, listed); !e.File.Exists() {
			c.verdictLine("to do", e)
		} else if ok, err := c.passesInAny(ctx, e); err != nil {
			return err
		} else if ok {
			passed++
		}
	}
	c.linef("\n%d of %s passed.", passed, timeline.Plural(len(exercises), "exercise"))
	if passed < len(exercises) {
		c.linef("reentry check EXERCISE shows a task, and reentry play EXERCISE opens it.")
	}
	return verdict(passed == len(exercises))
}

// open returns the learner's work on an exercise, in the language that they named or that suits them.
func (c *checker) open(ctx context.Context, e *lessons.Exercise) *practice.Exercise {
	if c.language == "" {
		return c.desk.Open(c.desk.Choose(ctx, e))
	}
	return c.desk.Open(e.In(c.language))
}

// checkLanguage fails if the command line names a language that the exercise is not in.
func (a *app) checkLanguage(e *lessons.Exercise) error {
	if a.language != "" && e.In(a.language) == nil {
		return fmt.Errorf("%s is in %s only", e.ID, e.Language().Name())
	}
	return nil
}

// passesInAny judges the learner's answer, and if that fails, their answer in the other language.
func (c *checker) passesInAny(ctx context.Context, e *practice.Exercise) (bool, error) {
	passed, err := c.judge(ctx, e)
	if passed || err != nil || e.Twin == nil || c.language != "" {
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
	if err := c.checkLanguage(listed); err != nil {
		return err
	}
	e := c.open(ctx, listed)
	switch {
	case c.hint:
		c.showHints(e)
		return nil
	case c.solution:
		c.showSolution(e)
		return nil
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
	return verdict(passed)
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
		c.hang(text.Spaces(verdictWidth), sentence)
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
	if err == nil {
		c.linef("The starter is in %s", file.Path)
	}
	return err
}

func (c *checker) prose(source string) {
	if source != "" {
		c.linef("%s\n", strings.Join(markdown.Plain(source, pageWidth), "\n"))
	}
}

func (a *app) playCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "play [FILE|EXERCISE]",
		Short: "Edit a workflow beside its trace",
		Long: `Open a Go or JavaScript file beside its trace, and run it again at every save,
from this editor or any other. A file that doesn't exist yet is created from
starter code. It runs in this folder, with your permissions and no sandbox,
unless you add --mock.`,
		Example: `  reentry play
  reentry play order.go
  reentry play src/inngest/functions.ts --mock
  reentry play gc/leak --language js`,
		ValidArgsFunction: a.completeOrFile(exerciseIDs),
		RunE:              withArgument(a.play),
	}
	a.addLanguageFlag(cmd, languageUsage)
	a.addValueFlags(cmd)
	a.addMockFlags(cmd, true)
	a.addLimitFlags(cmd)
	return cmd
}

func (a *app) play(ctx context.Context, name string) error {
	if a.language != "" && isProgramFile(name) {
		return usagef("--language is for an exercise or the starter: a file's name gives its language, as in reentry play order.js")
	}
	c, err := a.ownCourse()
	if err != nil {
		return err
	}
	e, unknown := c.Exercise(name)
	switch {
	case a.home == "" && !isProgramFile(name):
		return errNoHome
	case e == nil && name != "" && !isProgramFile(name) && !exists(name):
		return unknown
	case e == nil:
		return a.onScreen(ctx, c, func(ui tui.App) error { return ui.Play(ctx, name) }, "run "+shellWord(cmp.Or(name, "FILE")))
	case a.runner.Input != nil || len(a.runner.Results) > 0 || a.runner.Mocked:
		return usagef("an exercise is checked with its own input and steps, so it takes no --input, --result or mocks")
	}
	if err := a.checkLanguage(e); err != nil {
		return err
	}
	instead := "check " + e.ID
	if a.language != "" {
		e, instead = e.In(a.language), instead+" --language "+string(a.language)
	}
	return a.onScreen(ctx, c, func(ui tui.App) error { return ui.Exercise(ctx, e, a.language != "") }, instead)
}
