package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"reentry/lessons"
	"reentry/tui"
	"reentry/tui/internal/screen/present"
	"reentry/tui/internal/view/timeline"
)

func (a *app) packCommand() *cobra.Command {
	pack := &cobra.Command{Use: "pack", Short: "Create or check a pack of your own lessons"}
	pack.AddCommand(a.packNewCommand(), a.packCheckCommand())
	return pack
}

func completeFolder(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

func (a *app) packNewCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "new DIR",
		Short:             "Create a working pack, with a lesson and an exercise",
		ValidArgsFunction: completeFolder,
		RunE: withArgument(func(_ context.Context, dir string) error {
			if err := lessons.Create(dir); err != nil {
				return err
			}
			a.linef("Made a pack in %s, with a lesson and an exercise.\n", dir)
			a.linef("Open it:   reentry --pack %s", shellWord(dir))
			a.linef("Check it:  reentry pack check %s", shellWord(dir))
			return nil
		}),
	}
}

func (a *app) packCheckCommand() *cobra.Command {
	var only []string
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Run everything in a pack, and report any claim that turns out false",
		Long: `Run every scenario and exercise of the pack in DIR. Report each claim that the
results contradict, with its file and line. With no DIR, check the built-in course.`,
		Example: `  reentry pack check mypack
  reentry pack check mypack --lesson hello`,
		ValidArgsFunction: completeFolder,
		RunE:              withArgument(func(ctx context.Context, dir string) error { return a.checkPack(ctx, cmp.Or(dir, a.pack), only) }),
	}
	cmd.Flags().StringSliceVar(&only, "lesson", nil, "run only the lesson `ID`; may be repeated")
	a.addLimitFlags(cmd)
	return cmd
}

func (a *app) checkPack(ctx context.Context, dir string, only []string) error {
	var inFiles, inRuns lessons.Problems
	c, err := lessons.Load(dir, "")
	if err != nil && !errors.As(err, &inFiles) {
		return err
	}
	c.Lessons = slices.DeleteFunc(c.Lessons, func(l *lessons.Lesson) bool { return l.Builtin != "" }) // the built-in course has its own check
	if err := keepLessons(c, only); err != nil {
		if len(inFiles) == 0 {
			return err
		}
		c.Lessons = nil // those problems may be why it is missing
	}
	a.warn(c)
	checked := showWait("Checking " + timeline.Plural(len(c.Lessons), "lesson"))
	err = lessons.Check(ctx, c, a.runner.Run, a.runner.Verify, tui.App{Course: c, Runner: a.runner}.HiddenLines)
	checked()
	if err != nil && !errors.As(err, &inRuns) {
		return err
	}

	problems := slices.Concat(inFiles, inRuns, present.OverfullSlides(c))
	for _, p := range problems {
		a.linef("%s", p)
	}
	for _, s := range c.Scenarios() {
		if lack := a.runner.Ready(s); lack != nil {
			a.linef("%s is not checked. %s", s.Name, lack)
		}
	}
	a.linef("%s in %s, %s and %s.", timeline.Plural(len(problems), "problem"), timeline.Plural(len(c.Lessons), "lesson"),
		timeline.Plural(len(c.Scenarios()), "scenario"), timeline.Plural(len(c.Exercises()), "exercise"))
	return verdict(len(problems) == 0)
}

// keepLessons narrows a course to the lessons with these IDs, if there are any.
func keepLessons(c *lessons.Course, ids []string) error {
	var kept []*lessons.Lesson
	for _, id := range ids {
		l, err := c.Lesson(id)
		if err != nil {
			return err
		}
		kept = append(kept, l)
	}
	c.Lessons = slices.DeleteFunc(c.Lessons, func(l *lessons.Lesson) bool { return len(kept) > 0 && !slices.Contains(kept, l) })
	return nil
}
