package inngest

import (
	"encoding/json"
	"errors"
	"slices"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// runReference makes verify's reference run: one request that follows a script, with no interrupt.
// The SDK has all of the script's results from the start, so each passes through the user's
// middleware. It is asked for a result only after the step's function has been called.
func (x *execution) runReference() {
	r := x.send(nil)
	defer r.close()
	given := map[*call]bool{}
	for returned := false; !returned && r.response == nil; {
		if c := x.nextInScript(r, given); c != nil {
			given[c] = true
			if x.replayScripted(r, c) {
				x.sleepUntil(c.Record.At)
				x.emit(c.Event(tracer.Resume))
				x.host.Call("inngest.give", r.order(c), &returned)
			}
		} else if !x.receive() {
			if x.dirty = false; loadState(x.script, x.prefix).Ended == "cancelled" {
				x.cancel()
			}
			return
		}
	}
	r.await(r.stopped)
	for c := x.nextInScript(r, given); c != nil; c = x.nextInScript(r, given) { // steps that lost a race still run
		given[c] = true
		x.replayScripted(r, c)
	}
	x.dirty = false // the function already has every result
	x.handleResponse(r)
}

// nextInScript returns the pending call that finished first in the script, or else an invocation that never finished.
func (x *execution) nextInScript(r *request, given map[*call]bool) (next *call) {
	var earliest replay.Record
	for _, c := range r.calls {
		if record, finished := x.scripted(c); finished && !given[c] && (next == nil || replay.Compare(record, earliest) < 0) {
			next, earliest = c, record
		}
	}
	if i := slices.IndexFunc(r.calls, func(c *call) bool { return c.tool == "invoke" && !given[c] }); next == nil && i >= 0 {
		return r.calls[i]
	}
	return next
}

func (x *execution) scripted(c *call) (_ replay.Record, finished bool) {
	record, saved := x.script.Load(c.Key)
	return record, saved && record.Until.IsZero()
}

// replayScripted runs a step of the reference run, and reports whether the step has a result.
func (x *execution) replayScripted(r *request, c *call) bool {
	if c.Finished() {
		return true
	}
	scripted, finished := x.scripted(c)
	if c.tool == "sleep" || c.tool == "sleepUntil" || c.isWait() {
		c.Wait = &replay.Wait{}
	}
	for again := true; again && r.begin(c); {
		value, err := x.attemptScripted(r, c, scripted)
		if !finished {
			return false
		}
		_, again = r.Attempted(&c.Call, value, err)
	}
	return true
}

// attemptScripted makes one attempt. If its outcome cannot be compared with the script's, it returns the script's.
func (x *execution) attemptScripted(r *request, c *call, scripted replay.Record) (json.RawMessage, error) {
	if r.fault != nil {
		return nil, r.fault
	}
	if c.tool == "invoke" {
		// Its own steps and effects are compared, so its result need not be.
		if d := loadState(x.script, prefixOf(c.Key)); d.Invoked != nil {
			x.invoke(&pause{Invokes: d.Invoked.Function, Payload: &d.Invoked.Event, call: c.Call})
		}
	} else {
		var own struct {
			Value json.RawMessage
			Error *failure
		}
		if !x.host.Call("inngest.work", r.order(c), &own) {
			x.deadlock(c)
		}
		switch {
		case own.Error != nil && own.Error.Name == "NonRetriableError":
			return nil, own.Error.replayError(nil)
		case own.Error != nil:
			return nil, errors.New(own.Error.Message)
		case own.Value != nil && !x.fn.Middleware: // middleware may have changed the saved value
			return own.Value, nil
		}
	}
	if scripted.Failed {
		return nil, replay.Permanent{Err: errors.New(scripted.Error)}
	}
	return scripted.Value, nil
}
