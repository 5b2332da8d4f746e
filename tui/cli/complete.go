package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"reentry/lessons"
)

// complete offers names from the course for a command's one argument.
func (a *app) complete(names func(*lessons.Course) []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		c, err := a.course()
		if err != nil || len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		other := func(name string) bool { return !strings.HasPrefix(name, prefix) }
		return slices.DeleteFunc(names(c), other), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeOrFile is complete for an argument that may be a file instead.
func (a *app) completeOrFile(names func(*lessons.Course) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		found, _ := a.complete(names)(cmd, args, prefix)
		return found, cobra.ShellCompDirectiveDefault
	}
}

func completeFlag(cmd *cobra.Command, flag string, values ...string) {
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) completeAgenda(cmd *cobra.Command) {
	names := func(c *lessons.Course) []string {
		return each(c.Agendas, func(a lessons.Agenda) string { return a.Name })
	}
	_ = cmd.RegisterFlagCompletionFunc("agenda", func(cmd *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		return a.complete(names)(cmd, nil, prefix)
	})
}

// each returns the result of f for each item. It is never nil, so in JSON it is an array.
func each[T, R any](items []T, f func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

func lessonIDs(c *lessons.Course) []string {
	return each(c.Lessons, func(l *lessons.Lesson) string { return l.ID })
}

func scenarioNames(c *lessons.Course) []string {
	return slices.Concat(each(c.Lessons, func(l *lessons.Lesson) []string { return entryFor(l).Scenarios })...)
}

func exerciseIDs(c *lessons.Course) []string { return each(c.Exercises(), exerciseID) }

func exerciseID(e *lessons.Exercise) string { return e.ID }
