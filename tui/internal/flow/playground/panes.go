package playground

import (
	"slices"

	"reentry/tui/internal/view/pane"
)

// Panes returns the panes to show beside the editor. The editor and the report replace the code and the warnings.
func (s *Session) Panes(set *pane.Set) []pane.Name {
	names := set.Defaults()
	if s.Exercise != nil && len(s.Exercise.Panes) > 0 {
		names = slices.Clone(s.Exercise.Panes)
	}
	return slices.DeleteFunc(names, func(name pane.Name) bool { return name == pane.Code || name == pane.Warnings })
}
