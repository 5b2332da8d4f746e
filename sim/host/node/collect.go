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
	const mostCycles = 8
	if !h.opts.Collects() {
		return
	}
	h.frames, h.collected = nil, true
	for cycle := 1; cycle <= mostCycles; cycle++ {
		before := len(h.tracked)
		h.emit(tracer.Event{Kind: tracer.GC, Run: tracer.NoRun, State: tracer.StateForced, Count: cycle})
		if h.call("collect", nil, nil); len(h.tracked) == 0 || cycle > 1 && len(h.tracked) == before {
			break
		}
	}
	if h.opts.Holders && len(h.tracked) > 0 {
		h.tellHolders()
	}
}

// tellHolders records the path to each promise that is left, from a snapshot of V8's heap.
func (h *host) tellHolders() {
	const mostHeap = 64 << 20 // a snapshot takes several times as much, and a second for each 20 MB
	left := slices.Sorted(maps.Keys(h.tracked))
	told := left[:min(len(left), heap.MostHeld)]
	skipped := func(count int, why string) {
		if count > 0 {
			h.emit(tracer.Event{Kind: tracer.HeapSkipped, Run: tracer.NoRun, Count: count, Text: why})
		}
	}
	variables := map[string]string{}
	for _, name := range h.program.Variables {
		variables[name] = h.program.Names[name]
	}
	var paths [][]string
	h.call("holders", struct {
		Promises  []int             `json:"promises"`
		Variables map[string]string `json:"variables"`
		MostHeap  int               `json:"mostHeap"`
	}{told, variables, mostHeap}, &paths)
	if paths == nil {
		skipped(len(left), fmt.Sprintf("the heap is larger than %d MB", mostHeap>>20))
		return
	}
	lost := 0
	for i, path := range paths {
		if len(path) == 0 {
			lost++
			continue
		}
		e := h.tracked[told[i]]
		e.Kind, e.Inside = tracer.Held, &tracer.Inside{Path: append(path, heap.Name(e.Step))}
		h.emit(e)
	}
	skipped(lost, "the snapshot of the heap shows no path from the program")
	skipped(len(left)-len(told), fmt.Sprintf("only the first %d are followed", heap.MostHeld))
}
