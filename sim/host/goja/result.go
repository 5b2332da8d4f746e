package goja

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/dop251/goja"

	"reentry/sim/internal/async"
)

// encode describes what a step's function returned or threw.
func (d *driver) encode(s *step, value goja.Value, threw bool) (result async.Result) {
	if result.Threw = threw; !threw {
		var encoded map[string]string
		check(d.vm.ExportTo(d.call(d.helpers.Encode, value), &encoded))
		return async.Result{JSON: encoded["json"], Lost: encoded["lost"], Failure: encoded["failure"]}
	}
	check(d.vm.ExportTo(d.call(d.helpers.ClassesOf, value), &result.Classes))
	d.thrownAs[s.Key], result.Message = result.Classes, d.call(d.helpers.Message, value).String()
	return result
}

// answerOf returns what a finished step gives or throws.
func (d *driver) answerOf(s *step) goja.Value {
	switch record := &s.Record; {
	case record.Cancelled:
		return d.call(d.helpers.NewCancelledError, d.vm.ToValue(record.Error))
	case s.Throws():
		err := d.newError(record.Error)
		s.run.failures[err] = s
		return err
	case record.Failed:
		return goja.Null()
	case s.Wait != nil && s.Wait.Event != "":
		event := d.vm.NewObject()
		check(errors.Join(event.Set("name", s.Wait.Event), event.Set("data", d.decode(s))))
		return event
	}
	return d.decode(s)
}

func (d *driver) newError(message string) *goja.Object {
	return d.call(d.helpers.NewError, d.vm.ToValue(message)).ToObject(d.vm)
}

// watchInstanceof warns of a test for the class that a step threw, made on the
// plain Error that the memo gave in its place.
func (d *driver) watchInstanceof() {
	var tested *step
	d.define(d.vm.GlobalObject(), instanceProbe, func(call goja.FunctionCall) goja.Value {
		object, _ := call.Argument(0).(*goja.Object)
		tested = d.scope.run.failures[object]
		return call.Argument(0)
	})
	d.define(d.vm.GlobalObject(), classProbe, func(call goja.FunctionCall) goja.Value {
		if class, ok := call.Argument(0).(*goja.Object); ok && tested != nil {
			if name := class.Get("name"); name != nil && slices.Contains(d.thrownAs[tested.Key], name.String()) {
				at := tested.Call
				at.Line = cmp.Or(int(call.Argument(1).ToInteger()), at.Line)
				d.engine.WarnErrorIdentity(&at, "instanceof "+name.String())
			}
		}
		tested = nil
		return call.Argument(0)
	})
}

// decode returns a saved result as a copy that the run may change. Every run
// replays every step, and copying is several times quicker than parsing.
func (d *driver) decode(s *step) goja.Value {
	original, ok := d.decoded[s.Key]
	if !ok {
		original = d.call(d.helpers.Decode, d.vm.ToValue(string(s.Record.Value)))
		d.decoded[s.Key] = original
	}
	return d.copyJSON(original)
}

func (h *host) copyJSON(v goja.Value) goja.Value {
	object, ok := v.(*goja.Object)
	if !ok {
		return v
	}
	if object.ClassName() == "Array" {
		items := make([]any, object.Get("length").ToInteger()) // as NewArray takes them
		for i := range items {
			items[i] = h.copyJSON(object.Get(strconv.Itoa(i)))
		}
		return h.vm.NewArray(items...)
	}
	copied := h.vm.NewObject()
	for _, key := range object.Keys() { // defined, not set, because a key may be __proto__
		check(copied.DefineDataProperty(key, h.copyJSON(object.Get(key)), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE))
	}
	return copied
}
