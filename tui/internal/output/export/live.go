package export

import "reentry/tui/internal/view/pane"

// Panes returns some panes at an event as HTML, to go with [Style].
func Panes(set *pane.Set, names []pane.Name, event int, wide bool) string {
	const rows = 200
	m := newMarkup()
	return m.html(m.panes(beat{recording: &recording{set: set}, panes: names}, event, shape{wide, rows}))
}

// ProgressScript returns the module that keeps a reader's progress, for other pages of the same site.
func ProgressScript() string { return source("progress.js") }
