package cli

import (
	"encoding/json"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"reentry/lessons"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

func (a *app) listCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the lessons, with their scenarios and exercises",
		RunE: func(*cobra.Command, []string) error {
			c, err := a.course()
			if err != nil {
				return err
			}
			if !asJSON {
				a.list(c)
				return nil
			}
			out := json.NewEncoder(os.Stdout)
			out.SetIndent("", "  ")
			return out.Encode(each(c.Lessons, entryFor))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return cmd
}

type listEntry struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	Core      bool     `json:"core"`
	Minutes   int      `json:"minutes"`
	Scenarios []string `json:"scenarios"`
	Exercises []string `json:"exercises"`
	InJS      []string `json:"javascript_exercises,omitempty"` // those that need no Go toolchain
}

func entryFor(l *lessons.Lesson) listEntry {
	return listEntry{
		ID: l.ID, Title: text.Safe(l.Title), Core: l.Core, Minutes: l.Minutes,
		Scenarios: each(l.Scenarios, scenarioName),
		Exercises: each(l.Exercises, exerciseID), InJS: each(slices.DeleteFunc(slices.Clone(l.Exercises), needsGo), exerciseID),
	}
}

func (a *app) list(c *lessons.Course) {
	column := text.Widest(lessonIDs(c)) + 2
	names := func(command string, names []string) {
		if len(names) == 0 {
			return
		}
		// Wrapped by hand, since a name must not break at its hyphen.
		line := text.Spaces(2+column) + text.Fit(command, len("check:"))
		indent := text.Width(line)
		for i, name := range names {
			if i > 0 && text.Width(line+" "+name) > pageWidth {
				a.linef("%s", line)
				line = text.Spaces(indent)
			}
			line += " " + name
		}
		a.linef("%s", line)
	}
	for i, part := range c.Parts {
		if i > 0 {
			a.linef("")
		}
		a.linef("%s", part.Heading())
		for _, l := range part.Lessons {
			entry := entryFor(l)
			a.linef("  %s%s", text.Fit(l.ID, column), entry.Title)
			names("run:", entry.Scenarios)
			names("check:", entry.Exercises)
		}
	}
	if goOnly := needingGo(c); len(goOnly) < len(c.Exercises()) {
		a.linef("\n%d of %s can be done in JavaScript, with no Go: --language js",
			len(c.Exercises())-len(goOnly), timeline.Plural(len(c.Exercises()), "exercise"))
		names("in Go:", goOnly)
	}
	if len(c.Agendas) > 0 {
		a.linef("\nAgendas, for reentry present --agenda NAME")
	}
	for _, agenda := range c.Agendas {
		a.linef("  %s%s, %s", text.Fit(agenda.Name, max(column, text.Width(agenda.Name)+1)), agenda.Title, timeline.Plural(agenda.Minutes, "minute"))
	}
}

// needingGo returns the IDs of the exercises that cannot be done without the go tool.
func needingGo(c *lessons.Course) []string {
	return each(slices.DeleteFunc(slices.Clone(c.Exercises()), func(e *lessons.Exercise) bool { return !needsGo(e) }), exerciseID)
}

func needsGo(e *lessons.Exercise) bool { return e.In(lessons.JavaScript) == nil }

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

func scenarioName(s lessons.Scenario) string { return s.Name }

func scenarioNames(c *lessons.Course) []string { return each(c.Scenarios(), scenarioName) }

func exerciseIDs(c *lessons.Course) []string { return each(c.Exercises(), exerciseID) }

func exerciseID(e *lessons.Exercise) string { return e.ID }
