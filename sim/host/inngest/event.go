package inngest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// deliver gives the events that a request has posted to whatever waits for them.
func (s *Server) deliver(r *request, at tracer.Event) {
	sent := r.response.Sent
	r.response.Sent = nil
	for _, e := range sent {
		at.Value = tracer.Preview(e.Data)
		s.note(at, tracer.CodeSent, fmt.Sprintf("The function sends the event %q. It goes no further than the waits here, and starts no other function.", e.Name))
		s.sent = append(s.sent, replay.Signal{Name: e.Name, Value: encode(e.filled()), At: s.now()})
	}
	if len(sent) > 0 {
		for _, f := range s.flows {
			f.hear()
		}
	}
}

// since returns the events after so many from outside, and so many of the
// functions' own. Each Value is the whole event.
func (f *flow) since(heard, sent int) (signals []replay.Signal) {
	for i, signal := range f.config.Inbox[heard:] {
		e := event{ID: fmt.Sprint("event-", heard+i+1), Name: signal.Name, Data: signal.Value, TS: signal.At.UnixMilli()}
		if f.config.Obliging && string(e.Data) == "true" { // it was sent with none
			e.Data = f.event.Data
		}
		signal.Value = encode(e.filled())
		signals = append(signals, signal)
	}
	return append(signals, f.sent[sent:]...)
}

// hear ends the flow if it is cancelled, and otherwise each sleep and wait that is over.
func (f *flow) hear() {
	if f.end != nil || f.script != nil || f.cancels() {
		return
	}
	var waits []*replay.Call
	for _, p := range f.pauses {
		if p.Event != "" {
			f.match(p)
		}
		if p.call.Wait != nil {
			waits = append(waits, &p.call)
		}
	}
	for len(waits) > 0 { // the first to end is saved first
		first := f.Engine.Enter(tracer.NoRun).First(waits...)
		if first < 0 {
			break
		}
		waits = slices.Delete(waits, first, first+1)
	}
	f.dropFinished()
}

// match looks for the event that ends a wait, among those that are new to it.
func (f *flow) match(p *pause) {
	for _, signal := range f.since(p.Heard, p.sent) {
		if signal.Name != p.Event {
			continue
		}
		passes, why := f.passes(p.If, signal)
		if passes {
			p.call.Wait.Matched = &signal
			return
		}
		f.note(p.call.Event(""), tracer.CodeUnmatched, fmt.Sprintf("The event %q does not end the wait at %q, since %s.", p.Event, p.call.Key.ID, why))
	}
	if p.sent = len(f.sent); p.Heard < len(f.config.Inbox) {
		p.Heard = len(f.config.Inbox)
		f.keep(p.call.Key, p.call.Record.Until, p)
	}
}

// checkWait aborts the function if a new wait's expression is invalid, and warns if its event has come and gone.
func (f *flow) checkWait(p *pause, c *call) (valid bool) {
	if _, err := f.compiled(p.If); err != nil {
		f.abort(&c.Call, tracer.CodeBadExpression, "InvalidExpression", fmt.Sprintf("The expression of step %q does not compile: %v.", c.Key.ID, err),
			"Write it in CEL, with event for the trigger and async for the event that is waited for.")
		return false
	}
	for _, signal := range f.since(0, 0) {
		if signal.Name != p.Event || f.endedAWait(signal) {
			continue
		}
		if passes, _ := f.passes(p.If, signal); passes {
			f.Engine.Warn(&c.Call, tracer.CodeMissedEvent, fmt.Sprintf("The event %q was sent before step %q began to wait for it, and is missed. "+
				"Inngest keeps no event for a later wait: put the wait and the step that leads to the event in one Promise.all. "+
				"Don't start the wait and then await other steps: from version 4 of the SDK, only the first of them runs before the wait ends.", p.Event, c.Key.ID))
		}
	}
	return true
}

func (f *flow) endedAWait(signal replay.Signal) bool {
	for _, record := range f.config.Memo.All() {
		if bytes.Equal(record.Value, signal.Value) {
			return true
		}
	}
	return false
}

// cancels ends the flow if it was cancelled before its function returned.
func (f *flow) cancels() bool {
	if f.diary.Ended == "returned" {
		return false
	}
	by, cause := f.cancellingEvent(), "Inngest cancels the function."
	if by != "" {
		cause = fmt.Sprintf("The event %q cancels the function, by its cancelOn.", by)
	} else if soon := f.now().Add(1); f.capped(soon).Before(soon) {
		cause = fmt.Sprintf("Inngest cancels the function, since its timeouts.finish of %s is over.", f.fn.Timeouts.Finish)
	} else if f.diary.Ended != "cancelled" && f.config.World.Cancelled.IsZero() {
		return false
	}
	f.noteOfCancelOn(by, tracer.CodeCancelled, cause+" It is not entered again, so no catch or finally hears of this.")
	f.cancel()
	return true
}

// cancellingEvent returns the name of an event that passes the function's cancelOn, or "".
// It tells once of each from outside that has the right name and does not pass.
func (f *flow) cancellingEvent() string {
	for _, rule := range f.fn.Cancel {
		if _, err := f.compiled(rule.If); err != nil {
			f.host.Crash(tracer.CodeExpression, fmt.Sprintf("the expression in the cancelOn of %q is not CEL: %v", f.fn.ID, err), "", 0)
		}
	}
	outside := len(f.config.Inbox) - f.diary.Heard
	for i, signal := range f.since(f.diary.Heard, 0) {
		passes, why := f.passesCancelOn(signal)
		if passes {
			return signal.Name
		}
		if why != "" && i < outside {
			f.noteOfCancelOn(signal.Name, tracer.CodeUnmatched, fmt.Sprintf("The event %q does not cancel the function, since %s.", signal.Name, why))
			f.diary.Heard = len(f.config.Inbox) - outside + i + 1
			f.writeDiary()
		}
	}
	return ""
}

// passesCancelOn gives no reason for an event that no rule names.
func (f *flow) passesCancelOn(signal replay.Signal) (passes bool, whyNot string) {
	for _, rule := range f.fn.Cancel {
		switch {
		case passes || signal.Name != rule.Event:
		case rule.Timeout != "" && signal.At.After(endOf(rule.Timeout, f.diary.Began)):
			whyNot = "the timeout of its cancelOn is over"
		default:
			passes, whyNot = f.passes(rule.If, signal)
		}
	}
	return passes, whyNot
}

// noteOfCancelOn names the event, so that a reader of the trace knows that it was heard.
func (f *flow) noteOfCancelOn(name string, code tracer.Code, text string) {
	f.note(tracer.Event{Run: tracer.NoRun, Function: f.label(), State: tracer.State(name)}, code, text)
}

func (f *flow) cancel() {
	f.finish(ending{failure: newFailure("Error", replay.ErrCancelled.Error())}, "cancelled")
}

// giving has a value that is given for a wait stand for its event's data, as it does in any workflow.
func (s *Server) giving(world replay.World) replay.World {
	given := world.Given
	if given == nil {
		return world
	}
	world.Given = func(key replay.Key) (json.RawMessage, bool) {
		value, has := given(key)
		if !has || string(value) == "null" {
			return value, has
		}
		var p pause
		if record, _ := s.config.Memo.Load(key); json.Unmarshal(record.Value, &p) == nil && p.Event != "" {
			value = encode(event{ID: "given", Name: p.Event, Data: value, TS: s.now().UnixMilli()}.filled())
		}
		return value, true
	}
	return world
}
