package js

import (
	"fmt"
	"strconv"

	"github.com/dop251/goja"

	"reentry/sim"
)

// encode makes the record of what a step returned or threw.
func (d *driver) encode(s *step, result goja.Value, threw bool) sim.Record {
	if threw {
		return sim.Record{Failed: true, Error: d.call(d.helpers.Message, result).String()}
	}
	encoded := d.call(d.helpers.Encode, result).ToObject(d.vm)
	if failure := encoded.Get("failure"); failure != nil {
		return sim.Record{Failed: true, Error: "the result cannot be saved as JSON: " + failure.String()}
	}
	if lost := encoded.Get("lost").String(); lost != "" {
		d.warn("lossy-result", s, fmt.Sprintf(
			"The result of step %q holds %s, which JSON does not bring back. Return plain objects, arrays, strings and numbers.", s.key.ID, lost))
	}
	return sim.Record{Value: []byte(encoded.Get("json").String())}
}

// decode returns a saved result that is the run's own to change. Every run
// replays every step, and copying is several times quicker than parsing.
func (d *driver) decode(key sim.Key, record sim.Record) goja.Value {
	original, ok := d.decoded[key]
	if !ok {
		original = d.call(d.helpers.Decode, d.vm.ToValue(string(record.Value)))
		d.decoded[key] = original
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
	for _, key := range object.Keys() { // defined, not set, for a key may be __proto__
		check(copied.DefineDataProperty(key, h.copyJSON(object.Get(key)), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE))
	}
	return copied
}
