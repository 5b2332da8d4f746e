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
	kept      []*goja.Object // a WeakRef keeps its target until the microtasks have drained
	cleanups  map[int]*task
	watched   int
	collected *collectedIDs
}

// collectedIDs are all that Go's cleanups touch. They run on another goroutine,
// and must not refer to the runtime, from which their object may be reachable.
type collectedIDs struct {
	mu  sync.Mutex
	ids []int
}

func (c *collectedIDs) add(id int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ids = append(c.ids, id)
}

func (c *collectedIDs) take() []int {
	c.mu.Lock()
	defer c.mu.Unlock()
	ids := c.ids
	c.ids = nil
	slices.Sort(ids)
	return ids
}

func (h *host) installWeakRefs() {
	w := &h.weak
	w.cleanups, w.collected = map[int]*task{}, &collectedIDs{}
	h.define(h.vm.GlobalObject(), "gc", func(goja.FunctionCall) goja.Value {
		h.collect()
		return nil
	})
	h.define(h.node, "weaken", func(call goja.FunctionCall) goja.Value {
		return h.weaken(call.Argument(0).ToObject(h.vm))
	})
	h.define(h.node, "watch", func(call goja.FunctionCall) goja.Value {
		callback := call.Argument(1)
		w.watched++
		w.cleanups[w.watched] = &task{
			queue: tracer.StateTimer, text: "FinalizationRegistry callback", line: h.line(), scope: h.scope,
			run: func() { h.call(callback) },
		}
		runtime.AddCleanup(call.Argument(0).ToObject(h.vm), w.collected.add, w.watched)
		return h.vm.ToValue(w.watched)
	})
	h.define(h.node, "unwatch", func(call goja.FunctionCall) goja.Value {
		id := int(call.Argument(0).ToInteger())
		_, watched := w.cleanups[id]
		delete(w.cleanups, id)
		return h.vm.ToValue(watched)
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
	ids := h.weak.collected.take()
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
