package compare

import (
	"cmp"

	"reentry/tracer"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/timeline"
)

// A summary is what the matrix shows about one run.
type summary struct {
	timeline  *timeline.Timeline
	panes     *pane.Set
	saved     string // what the workflow returned, or else the last result that was saved
	swallowed bool
	unwound   int  // how many runs ended, and so ran their defers
	collected bool // the collector was forced, so what is left is known
}

func summarize(t *timeline.Timeline) *summary {
	f, trace := &summary{timeline: t, panes: pane.New(t)}, t.Trace()
	entered := map[int]int{} // the goroutine of each run
	unwound, thrown := map[int]bool{}, trace.Header.Language == "js" && trace.Header.Interrupt == "panic"
	for _, e := range trace.All() {
		switch {
		case e.Kind == tracer.Enter:
			entered[e.Run] = e.Goroutine
		case e.Kind == tracer.Return, e.Kind == tracer.Exited && e.Goroutine == entered[e.Run], e.Kind == tracer.Interrupt && thrown:
			unwound[e.Run] = true
		case e.Kind == tracer.MemoSave && e.State != tracer.StateError:
			f.saved = e.Value
		case e.Kind == tracer.Warning && e.Code == tracer.CodeSwallowed:
			f.swallowed = true
		case e.Kind == tracer.GC && e.State == tracer.StateForced:
			f.collected = true
		}
	}
	f.unwound, f.saved = len(unwound), cmp.Or(string(trace.Summary.Result), f.saved)
	return f
}

func (f *summary) completed() bool { return f.timeline.Trace().Summary.Outcome == tracer.Completed }
