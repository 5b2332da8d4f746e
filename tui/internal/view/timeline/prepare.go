package timeline

import (
	"cmp"
	"slices"
	"strings"

	"reentry/tracer"
)

// prepare makes the trace that is stepped through. It sets aside the events that only
// carry a file's text: the engine's in Go, and an imported file's in JavaScript.
//
// The runtime runs one collection's finalizers in any order. They are sorted here, so that
// nothing that is shown depends on it.
func (t *Timeline) prepare() {
	type finalizer struct {
		run, line, repeat, index int32
		step                     string
	}
	order := make([]int32, 0, t.recorded.Len())
	var batch []finalizer
	endBatch := func() {
		slices.SortFunc(batch, func(a, b finalizer) int {
			if a.run != b.run {
				return int(a.run - b.run)
			}
			return cmp.Or(int(a.line-b.line), strings.Compare(a.step, b.step), int(a.repeat-b.repeat))
		})
		for _, f := range batch {
			order = append(order, f.index)
		}
		batch = batch[:0]
	}
	for i, e := range t.recorded.All() {
		if e.Kind == tracer.Finalized {
			batch = append(batch, finalizer{int32(e.Run), int32(e.Line), int32(e.Repeat), int32(i), e.Step})
			continue
		}
		switch endBatch(); {
		case e.Kind != tracer.Source:
			order = append(order, int32(i))
		case t.JavaScript():
			t.imports[e.Text] = append(t.imports[e.Text], fileVersion{since{int32(len(order))}, e.Value})
		default:
			t.engine[e.Text] = e.Value
		}
	}
	if endBatch(); len(order) == t.recorded.Len() && slices.IsSorted(order) {
		return
	}
	t.trace = t.recorded.Select(order)
}
