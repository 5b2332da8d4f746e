package js

import "github.com/dop251/goja"

// runGenerator asks a generator for its steps one by one, and interrupts it by
// not asking again.
func (d *driver) runGenerator(r *run) (finished bool) {
	steps := map[*goja.Object]*step{} // made by step.run and not yet yielded
	defer clear(steps)
	describe := func(s *step) goja.Value {
		object := d.vm.NewObject()
		check(object.Set("id", s.key.ID))
		steps[object] = s
		return object
	}
	if thrown := d.attempt(func() { d.iterate(r, d.call(d.workflow, d.stepObject(r, describe)), steps) }); thrown != nil {
		r.result, r.threw = thrown.Value(), true
	}
	d.drain()
	if len(r.missed) == 0 || d.crash != nil {
		return true
	}
	s := r.missed[0]
	d.parked(s, "yield")
	s.done = func() { d.interrupt(s) }
	d.executeMissed(r)
	return false
}

// iterate answers a generator from the memo until it returns or yields a new step.
func (d *driver) iterate(r *run, generator goja.Value, steps map[*goja.Object]*step) {
	method, answer := "next", goja.Undefined()
	for {
		item := d.callOn(generator, generator.ToObject(d.vm).Get(method), answer).ToObject(d.vm)
		if item.Get("done").ToBoolean() {
			r.result = item.Get("value")
			return
		}
		object, _ := item.Get("value").(*goja.Object)
		s := steps[object]
		if s == nil {
			d.halt(crash{
				code: "unsupported", line: d.lastLine,
				text: "yielding anything but one step.run(id, fn) is not supported: a generator hands over its steps one at a time",
			})
			return
		}
		delete(steps, object)
		switch record, saved := d.lookUp(s, object); {
		case !saved:
			return
		case record.Failed:
			method, answer = "throw", d.newError(record.Error)
		default:
			method, answer = "next", d.decode(s.key, record)
		}
	}
}
