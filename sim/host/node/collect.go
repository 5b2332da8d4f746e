package node

import (
	"fmt"
	"maps"
	"slices"

	"reentry/sim/internal/observe/heap"
	"reentry/tracer"
)

// track notes which step a promise is for, by the number that the runner gave it.
func (h *host) track(promise int, e tracer.Event) {
	if h.opts.Collects() {
		h.tracked[promise] = e
	}
}

func (h *host) serveCollector() {
	on(h, "finalized", func(promises []int) {
		for _, promise := range promises {
			e, tracked := h.tracked[promise]
			if !tracked {
				continue
			}
			if !h.collected {
				h.collected = true
				h.emit(tracer.Event{Kind: tracer.GC, Run: tracer.NoRun, State: tracer.StateAutomatic})
			}
			delete(h.tracked, promise)
			e.Kind = tracer.Finalized
			h.emit(e)
		}
	})
}

// collect forces collections until no promise is left, or one finds no more.
func (h *host) collect() {
	const maxCycles = 8
	if !h.opts.Collects() {
		return
	}
	h.frames, h.collected = nil, true
	for cycle := 1; cycle <= maxCycles; cycle++ {
		before := len(h.tracked)
		h.emit(tracer.Event{Kind: tracer.GC, Run: tracer.NoRun, State: tracer.StateForced, Count: cycle})
		if h.call("collect", nil, nil); len(h.tracked) == 0 || cycle > 1 && len(h.tracked) == before {
			break
		}
	}
	if h.opts.Holders {
		h.reportHolders()
	}
}

// reportHolders records the path to each promise that is left, from a snapshot of V8's heap.
// A promise's number serves as its address.
func (h *host) reportHolders() {
	const maxHeap = 64 << 20 // a snapshot takes several times as much, and a second for each 20 MB
	var left []heap.Survivor
	for _, promise := range slices.Sorted(maps.Keys(h.tracked)) {
		e := h.tracked[promise]
		e.Kind = tracer.Held
		left = append(left, heap.Survivor{Address: heap.Address(promise), Event: e})
	}
	variables := map[string]string{}
	for _, name := range h.program.Variables {
		variables[name] = h.program.Names[name]
	}
	heap.Report(h.emit, left, func(promises []heap.Address) (func(heap.Address) ([]string, int), error) {
		var paths [][]string
		if h.call("holders", map[string]any{"promises": promises, "variables": variables, "mostHeap": maxHeap}, &paths); paths == nil {
			return nil, fmt.Errorf("the heap is larger than %d MB", maxHeap>>20)
		}
		return func(promise heap.Address) ([]string, int) { return paths[slices.Index(promises, promise)], 0 }, nil
	})
}
