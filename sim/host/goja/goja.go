// Package goja is the host that runs JavaScript and TypeScript on the goja engine.
// It records the same events as package sim does for Go.
//
// Nothing here limits time or memory: run untrusted or unfinished code in a
// process of its own.
package goja

import (
	"reentry/sim/internal/trial"
	"reentry/sim/js"
	"reentry/tracer"
)

// ballast is never touched, so it takes no memory. It makes the collector wait
// for about that much garbage: a short program is then collected only when it
// asks, and a long replay is not collected thousands of times.
const ballast = 32 << 20

// Inspect compiles the program of opts and runs nothing. It returns the
// interrupts that a workflow can run under, the default first, or nil for a
// script. Its error is a [*SyntaxError].
func Inspect(opts js.Options) (interrupts []string, err error) {
	prog, err := compile(opts)
	if err != nil {
		return nil, err
	}
	return prog.interrupts, nil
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
	if opts, err = opts.Resolved(prog.interrupts); err != nil {
		return tracer.Crashed, err
	}
	h := newHost(prog, opts)
	if !opts.Brief {
		h.ballast = make([]byte, ballast)
	}
	if prog.interrupts == nil {
		return h.enter(h.runScript)
	}
	d := newDriver(h)
	if opts.Interrupt == trial.Yours {
		return d.tryEngine()
	}
	outcome, err := d.enter(d.drive)
	if d.opts.Collects() && outcome != tracer.Crashed {
		h.ballast = nil // or the heap dump would include it
		d.collect()
		d.reportHolders()
	}
	d.stopTimers() // only now, since a timer holds what its callback does
	return outcome, err
}
