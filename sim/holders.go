package sim

import (
	"fmt"
	"slices"
	"weak"

	"reentry/sim/internal/observe/heap"
	"reentry/tracer"
)

// track remembers a promise without keeping it.
func (w *watch) track(p *promise) {
	if !w.driver.Holders || w.driver.Once {
		return
	}
	if len(w.promises) == cap(w.promises) { // a long replay would fill the heap with those that are gone
		left := slices.DeleteFunc(w.promises, func(tracked weak.Pointer[promise]) bool { return tracked.Value() == nil })
		w.promises = slices.Grow(left, len(left))
	}
	w.promises = append(w.promises, weak.Make(p))
}

// tellHolders records the path to each promise that the collection left.
func (w *watch) tellHolders() {
	var left []heap.Survivor
	w.driver.mu.Lock()
	for _, tracked := range w.promises {
		if p := tracked.Value(); p != nil {
			left = append(left, heap.Survivor{Address: heap.Of(p), Event: p.event(tracer.Held)})
		}
	}
	w.driver.mu.Unlock()

	heap.TellHolders(w.recorder, left, func(dump *heap.Dump, promises []heap.Address) func(heap.Address) (names []string, goroutine int) {
		paths := dump.FromRoots(promises)
		return func(promise heap.Address) ([]string, int) {
			root := paths[promise].Root
			if root.Goroutine == 0 {
				return nil, 0
			}
			return append([]string{fmt.Sprint("goroutine ", root.Goroutine)}, w.driver.census.Calls(root.Stack)...), root.Goroutine
		}
	})
}
