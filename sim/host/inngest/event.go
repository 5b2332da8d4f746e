package inngest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// deliver passes the events that a request has sent to the steps that wait for them.
func (s *Server) deliver(r *request, at tracer.Event) {
	sent := r.response.Sent
	r.response.Sent = nil
	for _, e := range sent {
		at.Value = tracer.Preview(e.Data)
		s.note(at, tracer.CodeSent, fmt.Sprintf("The function sends the event %q. Here it only reaches steps that wait for it, and does not trigger other functions.", e.Name))
		s.sent = append(s.sent, replay.Signal{Name: e.Name, Value: encode(e.withDefaults()), At: s.now()})
	}
	if len(sent) > 0 {
		for _, x := range s.executions {
			x.processEvents()
		}
	}
}

// eventsSince returns the events from outside and those that functions sent, skipping
// the given number of each. Each Value is a complete Inngest event.
func (x *execution) eventsSince(outside, sent int) (signals []replay.Signal) {
	for i, signal := range x.opts.Inbox[outside:] {
		e := event{ID: fmt.Sprint("event-", outside+i+1), Name: signal.Name, Data: signal.Value, TS: signal.At.UnixMilli()}
		if x.isSimulated() && string(e.Data) == "true" { // it was sent with no data, and should pass a match
			e.Data, e.User = x.event.Data, x.event.User
		}
		signal.Value = encode(e.withDefaults())
		signals = append(signals, signal)
	}
	return append(signals, x.sent[sent:]...)
}

// processEvents ends the execution if it was canceled. Otherwise it ends each sleep and wait that is over.
func (x *execution) processEvents() {
	if x.end != nil || x.script != nil || x.checkCancelled() {
		return
	}
	var waits []*replay.Call
	for _, p := range x.pauses {
		if p.Event != "" {
			x.match(p)
		}
		if p.call.Wait != nil {
			waits = append(waits, &p.call)
		}
	}
	for len(waits) > 0 { // the first to end is saved first
		first := x.Engine.Enter(tracer.NoRun).First(waits...)
		if first < 0 {
			break
		}
		waits = slices.Delete(waits, first, first+1)
	}
	x.dropFinished()
}

// match looks for an event that ends a wait, among those that the wait has not seen.
func (x *execution) match(p *pause) {
	for _, signal := range x.eventsSince(p.SeenEvents, p.seenSent) {
		if signal.Name != p.Event {
			continue
		}
		passes, why := x.passes(p.If, signal)
		if passes {
			signal.Value, p.call.Wait.Matched = p.result(signal.Value), &signal
			return
		}
		x.note(p.call.Event(""), tracer.CodeUnmatched, fmt.Sprintf("The event %q does not end the wait at %q, since %s.", p.Event, p.call.Key.ID, why))
	}
	if p.seenSent = len(x.sent); p.SeenEvents < len(x.opts.Inbox) {
		p.SeenEvents = len(x.opts.Inbox)
		x.saveInternal(p.call.Key, p.call.Record.Until, p)
	}
}

// checkWait aborts the function if a new wait's expression is invalid, and warns if its event was sent too early.
func (x *execution) checkWait(p *pause, c *call) (valid bool) {
	if _, err := compile(p.If); err != nil {
		x.abort(&c.Call, tracer.CodeBadExpression, "InvalidExpression", fmt.Sprintf("The expression of step %q does not compile: %v.", c.Key.ID, err),
			"Write it in CEL, where event is the triggering event and async is the awaited event.")
		return false
	}
	for _, signal := range x.eventsSince(0, 0) {
		if signal.Name != p.Event || x.endedAWait(signal) {
			continue
		}
		if passes, _ := x.passes(p.If, signal); passes {
			x.Engine.Warn(&c.Call, tracer.CodeMissedEvent, fmt.Sprintf("The event %q was sent before step %q began to wait for it, so the step misses it. "+
				"Inngest does not keep events for later waits: put the wait and the step that causes the event in one Promise.all. "+
				"Don't start the wait and then await other steps: from version 4 of the SDK, only the first of them runs before the wait ends.", p.Event, c.Key.ID))
		}
	}
	return true
}

func (x *execution) endedAWait(signal replay.Signal) bool {
	for _, record := range x.memo.All() {
		if bytes.Equal(record.Value, signal.Value) {
			return true
		}
	}
	return false
}

// checkCancelled ends the execution if it was canceled before its function returned, and reports whether it did.
func (x *execution) checkCancelled() bool {
	if x.state.Ended == "returned" {
		return false
	}
	by, cause := x.cancelingEvent(), "Inngest cancels the function."
	if by != "" {
		cause = fmt.Sprintf("The event %q cancels the function, by its cancelOn.", by)
	} else if soon := x.now().Add(1); x.capToDeadline(soon).Before(soon) {
		cause = fmt.Sprintf("Inngest cancels the function, since its timeouts.finish of %s is over.", x.fn.Timeouts.Finish)
	} else if x.state.Ended != "cancelled" && x.opts.World.Cancelled.IsZero() {
		return false
	}
	x.noteCancelOn(by, tracer.CodeCancelled, cause+" It is not entered again, so its catch and finally blocks do not run.")
	x.cancel()
	return true
}

// cancelingEvent returns the name of an event that matches the function's cancelOn, or "".
// It adds one note for each outside event that has the right name but does not match.
func (x *execution) cancelingEvent() string {
	outside := len(x.opts.Inbox) - x.state.SeenEvents
	for i, signal := range x.eventsSince(x.state.SeenEvents, 0) {
		passes, why := x.passesCancelOn(signal)
		if passes {
			return signal.Name
		}
		if why != "" && i < outside {
			x.noteCancelOn(signal.Name, tracer.CodeUnmatched, fmt.Sprintf("The event %q does not cancel the function, since %s.", signal.Name, why))
			x.state.SeenEvents = len(x.opts.Inbox) - outside + i + 1
			x.saveState()
		}
	}
	return ""
}

// passesCancelOn reports whether an event cancels the function. whyNot is empty if no rule names the event.
func (x *execution) passesCancelOn(signal replay.Signal) (passes bool, whyNot string) {
	for _, rule := range x.fn.Cancel {
		switch {
		case passes || signal.Name != rule.Event:
		case rule.Timeout != "" && signal.At.After(endOf(rule.Timeout, x.state.Began)):
			whyNot = "the timeout of its cancelOn is over"
		default:
			passes, whyNot = x.passes(rule.If, signal)
		}
	}
	return passes, whyNot
}

// noteCancelOn adds a note that names the event, so that it is not reported as unused.
func (x *execution) noteCancelOn(name string, code tracer.Code, text string) {
	x.note(tracer.Event{Run: tracer.NoRun, Function: x.label(), State: tracer.State(name)}, code, text)
}

func (x *execution) cancel() {
	x.finish(ending{failure: newFailure("Error", replay.ErrCancelled.Error())}, "cancelled")
}

// given returns a step's given result. For a wait, that becomes the data of an event.
func (s *Server) given(key replay.Key) (json.RawMessage, bool) {
	value, has := s.opts.World.Given(key)
	if !has || string(value) == "null" {
		return value, has
	}
	var p pause
	if record, _ := s.memo.Load(key); json.Unmarshal(record.Value, &p) == nil && p.Event != "" {
		value = p.result(encode(event{ID: "given", Name: p.Event, Data: value, TS: s.now().UnixMilli()}.withDefaults()))
	}
	return value, true
}
