// Package live offers what a learner can do to a workflow: crash it, fail a
// step, move its clock or answer its wait. It only shows menus. The screen
// below receives an [ActionMsg], and performs the action.
package live

import (
	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui/internal/screen"
)

// Key opens a [Menu].
var Key = screen.Bind("a", "act on it: crash, fail, wait", "a")

// An ActionMsg is a choice from a [Menu].
type ActionMsg struct {
	Text    string // as lab.ParseAction reads it
	Restart bool   // start a new execution, because the one shown is already past that point
}

// Known is what else is known of a workflow, apart from the trace shown.
type Known struct {
	Traces  []*tracer.Trace  // other executions, which may have reached later steps
	Actions []lessons.Action // what a lesson does to it, which shows the shape of its events
}

const title = "Act on the workflow"

// Menu returns the menu of actions that are possible at the end of t.
func Menu(t *tracer.Trace, known Known) screen.Screen {
	if t.Header.Interrupt == "" {
		return screen.Notice(title, "This is a plain program and not a workflow, so it has no step to crash or to fail.")
	}
	var items []screen.Item
	switch t.Summary.Outcome {
	case tracer.Crashed:
		items = append(items, screen.Item{Label: "Invoke it again", Detail: "with the memo as it is", Answer: ActionMsg{Text: "run"}})
	case tracer.Waiting:
		items = waitItems(t, known.Actions)
	}
	if t.Summary.Outcome == tracer.Crashed || t.Summary.Outcome == tracer.Waiting {
		items = append(items, screen.Item{Label: "Cancel it", Detail: "ask it to stop and clean up", Answer: ActionMsg{Text: "cancel"}})
	}
	if steps := stepsOf(t, known.Traces); len(steps) > 0 {
		items = append(items,
			screen.Item{Label: "Crash it…", Detail: "kill its process at a step", Open: func() screen.Screen { return crashMenu(steps) }},
			screen.Item{Label: "Fail a step…", Detail: "once, or every time", Open: func() screen.Screen { return failMenu(steps) }})
	}
	return screen.NewMenu(title, append(items,
		screen.Item{Label: "Start again", Detail: "with an empty memo", Answer: ActionMsg{"run", true}},
		screen.Item{Label: "Type an action…", Open: func() screen.Screen { return prompt("Type an action", lab.ActionSyntax, "") }}))
}

// prompt asks for the rest of an action that begins with prefix.
func prompt(title, hint, prefix string) screen.Screen {
	return screen.NewPrompt(title, hint, func(typed string) (tea.Msg, error) {
		action, err := lab.ParseAction(prefix + typed)
		return ActionMsg{Text: action.String()}, err
	})
}
