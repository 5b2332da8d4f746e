package js

import (
	"github.com/dop251/goja"

	"reentry/tracer"
)

// runScript runs a plain script until no handle is left. Like a script in Node
// it always ends by exiting, so the outcome is the host's to give.
func (h *host) runScript() (tracer.Outcome, error) {
	h.scope.run = newRun(0)
	h.emit(tracer.Event{Kind: tracer.Enter})
	evaluation := h.evaluate()
	for alive := true; alive; alive = h.turn() {
		for h.turn() {
		}
		h.guard(func() { h.helper("beforeExit") })
		h.drain()
	}
	if evaluation != nil && evaluation.State() == goja.PromiseStatePending {
		h.guard(func() { h.helper("exiting", h.vm.ToValue(13)) }) // Node's status for this
		h.deadlock("the top-level await", h.scope.run.awaits, h.lastLine)
	}
	h.stopTimers()
	h.guard(func() { h.helper("exitNormally") })
	return tracer.Completed, nil
}

// evaluate runs the top level of the file and its microtasks. If the file has
// a top-level await, it returns the promise of its workflow function.
func (h *host) evaluate() (evaluation *goja.Promise) {
	h.guard(func() {
		result, err := h.vm.RunProgram(h.prog.code)
		check(err)
		if h.prog.module {
			evaluation = asPromise(result)
		}
	})
	if h.prog.module { // Node evaluates a module inside a microtask, so ticks come last
		h.adoptJobs()
		h.drainQueue(&h.micro.queue)
	}
	h.drain()
	return evaluation
}
