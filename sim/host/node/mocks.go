package node

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"

	"reentry/sim/host/inngest"
	"reentry/sim/internal/replay"
	"reentry/sim/mock"
	"reentry/tracer"
)

func (h *host) serveMocks() {
	answer(h, "classify", func(r mock.Request) object {
		kind, key := mock.Classify(r)
		return object{"kind": kind, "key": key}
	})
	answer(h, "fails", func(name string) bool { return h.opts.Fault != nil && h.opts.Fault(replay.Key{ID: name}) != nil })
	answer(h, "given", func(key replay.Key) string {
		value, _ := h.opts.World.Given(key)
		return string(value)
	})
	on(h, "request", func(m report) {
		at := h.nearest(m)
		e := m.event(tracer.Request, at)
		e.Step, e.Repeat, e.Code, e.Value = m.Step, m.Repeat, m.Code, tracer.Preview([]byte(m.Value))
		h.EmitAt(at, e)
	})
}

// searchMocks returns the worlds that the runner finds for an Inngest function or, if fn is nil, for the workflow.
func (h *host) searchMocks(fn *inngest.Function) (tracer.Outcome, error) {
	var worlds json.RawMessage
	steps := math.MaxInt32
	if outline, err := h.program.Outline(cmp.Or(fn, &inngest.Function{}).ID); err == nil { // verify reports the error
		steps = len(outline.Steps)
	}
	if !h.Call("mocks.search", object{"function": fn, "steps": steps, "input": h.opts.World.Input}, &worlds) {
		return tracer.Failed, errors.New("the search for mock values is stuck")
	}
	h.opts.Returned(tracer.JSON(worlds))
	return tracer.Completed, nil
}
