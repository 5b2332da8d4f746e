package goja

import (
	"slices"

	"github.com/dop251/goja"
)

// runThrowing runs each new step, saves it, and rejects its promise with the
// interrupt. Nothing keeps the workflow from catching that and going on.
func (d *driver) runThrowing(r *run) (finished bool) {
	d.start(r)
	for d.crash == nil {
		unfinished := d.awaitRun(r)
		if len(unfinished) == 0 {
			break
		}
		returnedEarly := r.result != nil && r.thrown == nil
		d.execute(r, unfinished, d.throwInterrupt)
		if returnedEarly {
			return false
		}
	}
	if r.thrown != nil && d.crash == nil {
		if r.isInterrupt(r.result) || len(r.uncaught) > 0 {
			return false
		}
		d.warnSwallowed(r)
	}
	return true
}

func (d *driver) throwInterrupt(s *step) {
	d.interrupt(s)
	if s.run.thrown == nil {
		s.run.thrown = d.call(d.helpers.NewInterrupt)
	}
	d.reject(s, s.run.thrown)
}

// isInterrupt sees it also in the AggregateError of Promise.any.
func (r *run) isInterrupt(v goja.Value) bool {
	object, ok := v.(*goja.Object)
	if !ok || r.thrown == nil {
		return false
	}
	if errors, ok := object.Get("errors").(*goja.Object); ok && object.ClassName() == "Error" {
		return slices.ContainsFunc(elements(errors), r.isInterrupt)
	}
	return r.thrown.SameAs(v)
}

// allowAfterThrow judges a step that is asked for after the interrupt was thrown.
func (d *driver) allowAfterThrow(s *step) bool {
	if d.prog.inFinally(d.vm.CaptureCallStack(0, nil)) {
		_ = d.engine.RefuseLate(&s.Call, "a finally") // it gets the interrupt, and no error of its own
		return false
	}
	if len(s.run.uncaught) == 0 { // otherwise it has yet to await the step that threw
		d.warnSwallowed(s.run)
	}
	return true
}

func (d *driver) warnSwallowed(r *run) {
	d.engine.WarnCaught(&r.interrupted.Call)
}
