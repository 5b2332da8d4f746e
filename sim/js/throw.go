package js

import (
	"fmt"

	"github.com/dop251/goja"
)

// runThrowing runs each new step, saves it, and rejects its promise with the
// interrupt. Nothing keeps the workflow from catching that and going on.
func (d *driver) runThrowing(r *run) (finished bool) {
	d.start(r)
	for d.crash == nil {
		d.awaitRun(r)
		if len(r.missed) == 0 {
			break
		}
		if r.result != nil && r.thrown == nil { // it returned without awaiting these steps
			d.executeMissed(r)
			return false
		}
		d.executeMissed(r)
	}
	if r.thrown != nil && d.crash == nil {
		if r.isInterrupt(r.result) || len(r.uncaught) > 0 {
			return false
		}
		d.warnSwallowed(r)
	}
	return true
}

// throwInterrupt returns the exception that stops the run of s.
func (d *driver) throwInterrupt(s *step) goja.Value {
	d.interrupt(s)
	if s.run.thrown == nil {
		s.run.thrown = d.call(d.helpers.NewInterrupt)
	}
	return s.run.thrown
}

// allowAfterThrow judges a step that is asked for after the interrupt was thrown.
func (d *driver) allowAfterThrow(s *step) bool {
	if d.prog.inFinally(d.vm.CaptureCallStack(0, nil)) {
		d.warn("late-step", s, fmt.Sprintf(
			"Step %q was asked for in a finally while the run was unwinding, and was refused. Move it out of the finally.", s.key.ID))
		return false
	}
	if len(s.run.uncaught) == 0 { // otherwise it has yet to await the step that threw
		d.warnSwallowed(s.run)
	}
	return true
}

func (d *driver) warnSwallowed(r *run) {
	d.warn("swallowed", r.interrupted, fmt.Sprintf(
		"A catch took the interrupt of step %q, and the workflow went on without its result. "+
			"Throw the interrupt again, or use park, which throws nothing.", r.interrupted.key.ID))
}
