package lessons

import "slices"

// A Pane names one view of a run.
type Pane string

// The panes that a beat may ask for, in the order that they are laid out. Each
// has a file in tui/internal/view/pane, which draws it and puts it into words.
var (
	PaneCode       = newPane("code")
	PaneEngine     = newPane("engine")
	PaneVars       = newPane("vars")
	PaneStack      = newPane("stack")
	PaneRuns       = newPane("runs")
	PaneMemo       = newPane("memo")
	PaneWorld      = newPane("world")
	PaneGoroutines = newPane("goroutines")
	PanePromises   = newPane("promises")
	PaneHolders    = newPane("holders")
	PaneOutput     = newPane("output")
	PaneLoop       = newPane("loop")
	PaneWarnings   = newPane("warnings")
	PaneChart      = newPane("chart")
	PaneCost       = newPane("cost")
)

var panes []Pane

func newPane(name Pane) Pane {
	panes = append(panes, name)
	return name
}

// Panes lists them all.
func Panes() []Pane { return slices.Clone(panes) }
