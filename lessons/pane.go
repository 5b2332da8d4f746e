package lessons

import "slices"

// A Pane is the name of one view of a trace.
type Pane = string

// The panes that code outside the view refers to.
const (
	PaneCode     Pane = "code"
	PaneRuns     Pane = "runs"
	PanePromises Pane = "promises"
	PaneHolders  Pane = "holders"
)

// A test in tui/internal/view/pane checks that it draws exactly these.
var panes = []Pane{
	PaneCode, "engine", "vars", "stack", PaneRuns, "memo", "world", "goroutines",
	PanePromises, PaneHolders, "output", "loop", "warnings", "chart", "cost",
}

// Panes lists the panes that a beat may ask for.
func Panes() []Pane { return slices.Clone(panes) }
