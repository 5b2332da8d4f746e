package goja

import (
	"github.com/dop251/goja"

	"reentry/tracer"
)

// runGenerator asks a generator for its steps one by one, and interrupts it by
// not asking again.
func (d *driver) runGenerator(r *run) (finished bool) {
	describe := func(s *step) goja.Value {
		object := d.vm.NewObject()
		check(object.Set("id", s.Key.ID))
		r.outstanding[object] = s
		return object
	}
	var unfinished *step
	if thrown := d.attempt(func() { unfinished = d.iterate(r, d.call(d.workflow, d.stepObject(r, describe))) }); thrown != nil {
		r.result, r.threw = thrown.Value(), true
	}
	d.await(func() bool { return true })
	if unfinished == nil || d.crash != nil {
		return true
	}
	d.parked(unfinished, tracer.StateYield)
	d.execute(r, []*step{unfinished}, d.interrupt)
	return false
}

// iterate answers a generator from the memo until it returns, or yields a step
// that has not finished.
func (d *driver) iterate(r *run, generator goja.Value) (unfinished *step) {
	method, answer := "next", goja.Undefined()
	for {
		item := d.callOn(generator, generator.ToObject(d.vm).Get(method), answer).ToObject(d.vm)
		if item.Get("done").ToBoolean() {
			r.result = item.Get("value")
			return nil
		}
		object, _ := item.Get("value").(*goja.Object)
		s := r.outstanding[object]
		if s == nil {
			d.halt(crash{
				code: tracer.CodeUnsupported, line: d.lastLine,
				text: "yielding anything but one step is not supported: a generator hands over its steps one at a time",
			})
			return nil
		}
		delete(r.outstanding, object)
		finished := d.lookUp(s)
		watchCollection(d, s, object)
		if d.track(s, object); !finished {
			return s
		}
		r.replay.Take(&s.Call)
		if method, answer = "next", d.answerOf(s); s.failed() {
			method = "throw"
		}
	}
}
