package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"reentry/lessons"
)

// complete offers names from the course for a command's one argument.
func (a *app) complete(names func(*lessons.Course) []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, begun string) ([]string, cobra.ShellCompDirective) {
		c, err := a.course()
		if err != nil || len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		other := func(name string) bool { return !strings.HasPrefix(name, begun) }
		return slices.DeleteFunc(names(c), other), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeOrFile is complete for an argument that may be a file instead.
func (a *app) completeOrFile(names func(*lessons.Course) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, begun string) ([]string, cobra.ShellCompDirective) {
		found, _ := a.complete(names)(cmd, args, begun)
		return found, cobra.ShellCompDirectiveDefault
	}
}

func completeFlag(cmd *cobra.Command, flag string, values ...string) {
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func lessonIDs(c *lessons.Course) []string {
	var ids []string
	for _, l := range c.Lessons {
		ids = append(ids, l.ID)
	}
	return ids
}

func scenarioNames(c *lessons.Course) []string {
	var names []string
	for _, l := range c.Lessons {
		names = append(names, entryFor(l).Scenarios...)
	}
	return names
}

func exerciseIDs(c *lessons.Course) []string {
	var ids []string
	for _, e := range c.Exercises() {
		ids = append(ids, e.ID)
	}
	return ids
}
