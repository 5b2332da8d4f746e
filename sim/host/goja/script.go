package goja

import (
	"github.com/dop251/goja"

	"reentry/sim/internal/async"
	"reentry/tracer"
)

// runScript runs a plain script until no handle is left. Like a script in Node
// it always ends by exiting, so the outcome is the host's to give.
func (h *host) runScript() (tracer.Outcome, error) {
	h.scope.run = newRun(0)
	h.emit(tracer.Event{Kind: tracer.Enter})
	h.define(h.vm.GlobalObject(), enteredProbe, func(goja.FunctionCall) goja.Value {
		h.entered = true
		return nil
	})
	evaluation := asPromise(h.evaluate())
	for alive := true; alive; alive = h.Turn() {
		for h.Turn() {
		}
		h.guard(func() { h.call(h.helpers.BeforeExit) })
		h.Drain()
	}
	if evaluation != nil && evaluation.State() == goja.PromiseStatePending {
		h.guard(func() { h.call(h.helpers.Exiting, h.vm.ToValue(13)) }) // Node's status for this
		h.topLevelDeadlock()
	}
	if h.crash == nil {
		async.WarnOfPending(h.suspended(), h.emit)
	}
	h.stopTimers()
	h.guard(func() { h.call(h.helpers.ExitNormally) })
	return tracer.Completed, nil
}

// evaluate runs the top level of the file and its microtasks. It returns the
// workflow, if there is one, and with a top-level await a promise of that.
func (h *host) evaluate() (evaluation goja.Value) {
	h.guard(func() {
		result, err := h.vm.RunProgram(h.prog.code)
		check(err)
		if h.prog.awaitsAtTop || h.prog.interrupts != nil {
			evaluation = result
		}
	})
	if h.prog.awaitsAtTop { // Node evaluates a module inside a microtask, so ticks come last
		h.adoptJobs()
		h.drainQueue(&h.micro.queue)
	}
	h.Drain()
	return evaluation
}
