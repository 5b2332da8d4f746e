package node

import (
	"cmp"

	"reentry/sim/internal/async"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// An outsideCall is something that the program does, or tries to do, outside its process.
type outsideCall struct {
	origin
	Text, Key string
	State     tracer.State
}

func (h *host) serveOutside() {
	record := func(kind tracer.Kind) func(outsideCall) {
		return func(m outsideCall) {
			e := m.event(kind)
			e.Text, e.State = m.Text, m.State
			h.EmitAt(h.nearest(m.origin).Place, e)
		}
	}
	on(h, "request", record(tracer.Request))
	on(h, "blocked", record(tracer.Blocked))
	on(h, "alive", func(struct{}) {}) // a job that was killed gets no answer
	on(h, "effect", func(m outsideCall) {
		if at := h.nearest(m.origin); h.engine != nil {
			h.from(at.Frames, func() { h.engine.Effect(m.call(at), replay.Entry{Name: m.Text, Key: m.Key}) })
		}
	})
}

// noteStart remembers where each step begins. The zero key is for the workflow itself.
func (h *host) noteStart(e tracer.Event) {
	if e.Line != 0 && (e.Kind == tracer.StepRun || e.Kind == tracer.Enter) {
		h.starts[replay.Key{ID: e.Step, Repeat: e.Repeat}] = async.Place{File: e.File, Line: e.Line}
	}
}

// nearest finds the user's line even for a package's callback, whose stack has none.
func (h *host) nearest(o origin) place {
	at := h.locate(o.Stack)
	if at.Line == 0 {
		at.Place = h.starts[replay.Key{ID: o.Step, Repeat: o.Repeat}]
		at.Line = cmp.Or(at.Line, 1)
	}
	return at
}
