package node

import (
	"maps"
	"slices"
	"time"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A step is one call of step.run, or of a sleep or a wait.
type step struct {
	replay.Call
	promise int
	at      place
	settled bool
}

// asked is how the runner tells of one.
type asked struct {
	Promise         int
	ID, Event       string
	Retries         int
	Backoff, Length int64 // milliseconds
	IsWait          bool
	Stack           string
	Swallowed       bool // the workflow has awaited each promise that was given the interrupt
}

func (d *driver) stepOf(m asked) *step {
	s := &step{promise: m.Promise, at: d.locate(m.Stack)}
	s.Call = replay.Call{
		Key: replay.Key{ID: m.ID}, Run: d.run.Number, File: s.at.File, Line: s.at.Line, Unordered: d.run.unordered,
		Retry: replay.Retry{Attempts: m.Retries + 1, Backoff: time.Duration(m.Backoff) * time.Millisecond},
	}
	if m.IsWait {
		s.Wait = &replay.Wait{Length: time.Duration(m.Length) * time.Millisecond, Event: m.Event}
	}
	return s
}

// ask looks a step up. Even a saved result waits for its turn, so that a race is
// won by the same step in every run.
func (d *driver) ask(m asked) {
	r, s := d.run, d.stepOf(m)
	if r.over {
		return // the next run asks for it again
	}
	if r.thrownAt != nil && s.at.inFinally {
		_ = d.engine.RefuseLate(&s.Call, "a finally") // it gets the interrupt, and no error of its own
		r.refused = append(r.refused, s)
		return
	}
	if m.Swallowed {
		d.engine.WarnCaught(&r.thrownAt.Call)
	}
	d.steps[s.promise] = s
	d.from(s.at.Frames, func() { r.Ask(&s.Call) })
	d.checkMemo(s)
	d.track(s.promise, s.Event(""))
	switch {
	case s.Finished():
		r.ready = replay.Enqueue(r.ready, s)
	case s.Wait != nil:
		r.waits = append(r.waits, s)
	default:
		r.missed = append(r.missed, s)
	}
}

// checkMemo ends the program if the memo could not be saved to.
func (d *driver) checkMemo(s *step) {
	if err := d.engine.Err(); err != nil {
		d.halt(crash{code: tracer.CodeMemo, at: s.at, text: err.Error()})
	}
}

// errorIdentity warns of an instanceof that tested a step's saved error for the class that it had.
func (h *host) errorIdentity(m said) {
	at := h.locate(m.Stack)
	call := &replay.Call{Run: m.Run, Key: replay.Key{ID: m.Step, Repeat: m.Repeat}, File: at.File, Line: at.Line}
	h.engine.WarnErrorIdentity(call, "instanceof "+m.Text)
}

// A settlement is what a step's promise is given.
type settlement struct {
	Promise int    `json:"promise"`
	As      string `json:"as"`   // "value", "event", "error", "cancelled" or "interrupt"
	Text    string `json:"text"` // JSON, or a message
}

func (d *driver) handOver(s *step) {
	d.run.Take(&s.Call)
	switch record := s.Record; {
	case record.Cancelled:
		d.settle(s, settlement{As: "cancelled", Text: record.Error})
	case record.Failed && s.Wait == nil:
		d.settle(s, settlement{As: "error", Text: record.Error})
	case !record.Failed && s.Wait != nil && s.Wait.Event != "":
		d.settle(s, settlement{As: "event", Text: string(record.Value)})
	default:
		d.settle(s, settlement{As: "value", Text: string(record.Value)})
	}
}

// took notes that the runner has handed over the only step that was ready, as in an earlier run.
func (d *driver) took(promise int) {
	if s := d.steps[promise]; s != nil {
		d.run.Take(&s.Call)
		s.settled, d.run.ready = true, nil
	}
}

func (d *driver) settle(s *step, with settlement) {
	s.settled, with.Promise = true, s.promise
	d.call("settle", with, nil)
}

// warnOfUnawaited judges a run as it returns. In doubt it says nothing.
func (d *driver) warnOfUnawaited(m result) {
	for _, unyielded := range m.Unyielded {
		d.engine.WarnUnawaited(&d.stepOf(unyielded).Call, replay.NeverYielded)
	}
	for _, promise := range slices.Sorted(maps.Keys(d.steps)) {
		switch s := d.steps[promise]; {
		case slices.Contains(m.Unheard, promise):
			d.engine.WarnUnawaited(&s.Call, replay.AwaitIt)
		case !s.settled && !m.Raced && !d.program.RacesByHand:
			d.engine.WarnUnawaited(&s.Call, replay.AwaitTheCaller)
		}
	}
}
