package goja

import (
	"fmt"

	"github.com/dop251/goja"

	"reentry/tracer"
)

// runScript runs a plain script until no handle is left. Like a script in Node
// it always ends by exiting, so the outcome is the host's to give.
func (h *host) runScript() (tracer.Outcome, error) {
	h.scope.run = newRun(0)
	h.emit(tracer.Event{Kind: tracer.Enter})
	h.watchEntry()
	evaluation := asPromise(h.evaluate())
	for alive := true; alive; alive = h.turn() {
		for h.turn() {
		}
		h.guard(func() { h.call(h.helpers.BeforeExit) })
		h.drain()
	}
	if evaluation != nil && evaluation.State() == goja.PromiseStatePending {
		h.guard(func() { h.call(h.helpers.Exiting, h.vm.ToValue(13)) }) // Node's status for this
		h.deadlock("the top-level await", h.scope.run.awaits, h.lastLine)
	}
	h.warnOfPending()
	h.stopTimers()
	h.guard(func() { h.call(h.helpers.ExitNormally) })
	return tracer.Completed, nil
}

// warnOfPending names the main functions that a script ends in the middle of.
// Any other may have been left on purpose: by a race, or by a driver that parks it.
func (h *host) warnOfPending() {
	for _, site := range h.prog.awaits {
		if site.main == "" || h.scope.run.awaits.suspended[site] == 0 || h.crash != nil {
			continue
		}
		where := "in an imported file"
		if site.line != 0 {
			where = fmt.Sprintf("on line %d", site.line)
		}
		h.emit(tracer.Event{Kind: tracer.Warning, Code: tracer.CodePending, Line: site.line, Text: fmt.Sprintf(
			"%s still waits %s, for a promise that nothing is left to settle. "+
				"That keeps no program alive, so this one ends without the rest of the function.", site.main, where)})
	}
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
	h.drain()
	return evaluation
}
