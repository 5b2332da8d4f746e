package goja

import (
	"github.com/dop251/goja"

	"reentry/tracer"
)

// enterGenerator starts a generator workflow, whose steps are plain objects that it yields.
func (d *driver) enterGenerator(r *run) {
	describe := func(s *step) goja.Value {
		object := d.vm.NewObject()
		check(object.Set("id", s.Key.ID))
		r.outstanding[object] = s
		return object
	}
	if thrown := d.try(func() { d.iterate(r, d.call(d.workflow, d.stepObject(r, describe))) }); thrown != nil {
		d.guard(func() { d.returned(r, thrown.Value(), true) })
	}
}

// iterate answers a generator from the memo until it returns, or yields a step
// that has not finished.
func (d *driver) iterate(r *run, generator goja.Value) {
	method, answer := "next", goja.Undefined()
	for {
		item := d.callOn(generator, generator.ToObject(d.vm).Get(method), answer).ToObject(d.vm)
		if item.Get("done").ToBoolean() {
			d.returned(r, item.Get("value"), false)
			return
		}
		object, _ := item.Get("value").(*goja.Object)
		s := r.outstanding[object]
		if s == nil {
			d.fail(tracer.CodeUnsupported, d.lastLine, "yielding anything but one step is not supported: a generator must yield its steps one at a time")
			return
		}
		delete(r.outstanding, object)
		finished := r.LookUp(&s.Step)
		if d.watchCollection(s, object); !finished {
			r.Ask(&s.Step)
			return
		}
		r.Take(&s.Step)
		if method, answer = "next", d.answerOf(s); s.Throws() {
			method = "throw"
		}
	}
}
