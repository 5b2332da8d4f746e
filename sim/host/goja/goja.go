// Package goja is the host that runs JavaScript and TypeScript on the goja engine.
// It records the same events as package sim does for Go.
//
// Nothing here limits time or memory: run untrusted or unfinished code in a
// process of its own.
package goja

import (
	"sync"
	"sync/atomic"

	"github.com/dop251/goja"

	"reentry/sim/internal/async"
	"reentry/sim/internal/trial"
	"reentry/sim/js"
	"reentry/tracer"
)

// ballast is never touched, so it takes no memory. It makes the collector wait
// for about that much garbage: a short program is then collected only when it
// asks, and a long replay is not collected thousands of times.
// Runs in one process share it, because making another clears its memory.
var ballast atomic.Pointer[[32 << 20]byte]

// Inspect compiles the program of opts and runs nothing. It returns the
// interrupts that a workflow can run under, the default first, or nil for a
// script. Its error is a [*SyntaxError].
func Inspect(opts js.Options) (interrupts []string, err error) {
	prog, err := compile(opts)
	if err != nil {
		return nil, err
	}
	return prog.Interrupts, nil
}

// Run runs a workflow or a script to its end. The error is the cause of any
// outcome but [tracer.Completed], and a [*sim.WaitingError] if that is
// [tracer.Waiting]. With Options.Once, a workflow that needs
// another run gives an empty outcome and no error.
func Run(opts js.Options) (tracer.Outcome, error) {
	prog, err := compileOnce(opts)
	if err != nil {
		return tracer.Crashed, err
	}
	if opts, err = opts.Resolved(prog.Interrupts); err != nil {
		return tracer.Crashed, err
	}
	h := newHost(prog, opts)
	if !opts.Brief && ballast.Load() == nil {
		ballast.Store(new([32 << 20]byte))
	}
	if prog.Interrupts == nil {
		return h.enter(h.runScript)
	}
	d := newDriver(h)
	if opts.Interrupt == trial.Yours {
		return d.tryEngine()
	}
	outcome, err := d.enter(d.drive)
	if d.opts.Collects() && outcome != tracer.Crashed {
		d.dropBallast()
		d.collect()
		d.reportHolders()
	}
	d.stopTimers() // only now, since a timer holds what its callback does
	return outcome, err
}

// dropBallast keeps the ballast out of the heap dump, if there may be one. A collection must follow.
func (h *host) dropBallast() {
	if h.opts.Holders {
		ballast.Store(nil)
	}
}

// A process that serves one job after another compiles each file once.
var programs sync.Map

// compileOnce caches a program only with Options.Brief. In any other process, a file
// that it imports may have changed.
func compileOnce(opts js.Options) (*program, error) {
	key := [...]string{opts.File, opts.Path, opts.Source}
	if !opts.Brief || opts.Lines || opts.Stacks {
		return compile(opts)
	}
	if known, ok := programs.Load(key); ok {
		return known.(*program), nil
	}
	compiled, err := compile(opts)
	if err == nil {
		programs.Store(key, compiled)
	}
	return compiled, err
}

// runScript runs a plain script until no handle is left. Like a script in Node
// it always ends by exiting, so the outcome is the host's to give.
func (h *host) runScript() (tracer.Outcome, error) {
	h.scope.run = newRun(0)
	h.emit(tracer.Event{Kind: tracer.Enter})
	h.define(h.vm.GlobalObject(), enteredProbe, action(func() { h.entered = true }))
	evaluation := asPromise(h.evaluate())
	for alive := true; alive; alive = h.Turn() {
		for h.Turn() {
		}
		h.guard(h.helpers.BeforeExit)
		h.Drain()
	}
	if evaluation != nil && evaluation.State() == goja.PromiseStatePending {
		h.guard(func() { h.helpers.Exiting(13) }) // Node's status for this
		h.topLevelDeadlock()
	}
	if h.crash == nil {
		async.WarnOfPending(h.suspended(), h.emit)
	}
	h.stopTimers()
	h.guard(h.helpers.ExitNormally)
	return tracer.Completed, nil
}

// evaluate runs the top level of the file and its microtasks. It returns the
// workflow, if there is one, and with a top-level await a promise of that.
func (h *host) evaluate() (evaluation goja.Value) {
	h.guard(func() {
		result, err := h.vm.RunProgram(h.prog.code)
		check(err)
		if h.prog.awaitsAtTop || h.prog.Interrupts != nil {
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
