package goja

import (
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/dop251/goja"

	"reentry/tracer"
)

// weakRefs are what WeakRef and FinalizationRegistry need. goja's objects are
// Go's, so it is Go's collector that decides.
type weakRefs struct {
	kept     []*goja.Object // a WeakRef keeps its target until the microtasks have drained
	cleanups map[int]*task
	watched  int
	// The IDs of the watched objects that are gone. It is all that Go's cleanups touch: they run on
	// another goroutine, and must not refer to the runtime, from which their object may be reachable.
	collected *sync.Map
}

func (h *host) installWeakRefs() {
	w, collected := &h.weak, &sync.Map{}
	w.cleanups, w.collected = map[int]*task{}, collected
	h.define(h.vm.GlobalObject(), "gc", action(h.collect))
	h.provide(natives{
		"weaken": h.weaken,
		"watch": func(target *goja.Object, callback goja.Value) int {
			w.watched++
			w.cleanups[w.watched] = h.newTask(tracer.StateTimer, "FinalizationRegistry callback", callback)
			runtime.AddCleanup(target, func(id int) { collected.Store(id, nil) }, w.watched)
			return w.watched
		},
		"unwatch": func(id int) bool {
			defer delete(w.cleanups, id)
			return w.cleanups[id] != nil
		},
	})
}

// weaken returns a function that returns target until it is garbage collected.
func (h *host) weaken(target *goja.Object) goja.Value {
	pointer := weak.Make(target)
	h.weak.kept = append(h.weak.kept, target)
	return h.function(func(goja.FunctionCall) goja.Value {
		alive := pointer.Value()
		if alive == nil {
			return nil
		}
		h.weak.kept = append(h.weak.kept, alive)
		return alive
	})
}

func (h *host) collect() {
	h.adoptJobs()
	forgetDeadFrames(h.vm)
	h.recorder.Collect()
}

// runCleanups calls back for the objects that were collected, and reports
// whether there were any. Node does so even when no handle is left.
func (h *host) runCleanups() bool {
	var ids []int
	for id := range h.weak.collected.Range {
		h.weak.collected.Delete(id)
		ids = append(ids, id.(int))
	}
	slices.Sort(ids)
	for _, id := range ids {
		if t := h.weak.cleanups[id]; t != nil && h.crash == nil {
			delete(h.weak.cleanups, id)
			h.announce(t)
			h.perform(t)
		}
	}
	h.Drain()
	return len(ids) > 0
}
