package inngest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// runStraight follows a script in one request, with no interrupt. The SDK has
// all of the script's results from the start, and so gives each through the
// user's middleware. It is asked for one only when the step's function has been called.
func (f *flow) runStraight() {
	r := f.send(nil)
	defer r.close()
	given := map[*call]bool{}
	for returned := false; !returned && r.response == nil; {
		if c := f.nextInScript(r, given); c != nil {
			given[c] = true
			if f.follow(r, c) {
				f.sleepUntil(c.Record.At)
				f.emit(c.Event(tracer.Resume))
				f.host.Call("inngest.give", r.order(c), &returned)
			}
		} else if !f.listen() {
			if f.stale = false; readDiary(f.script, f.prefix).Ended == "cancelled" {
				f.cancel()
			}
			return
		}
	}
	r.await(r.stopped)
	for c := f.nextInScript(r, given); c != nil; c = f.nextInScript(r, given) { // such as lost a race, and went on all the same
		given[c] = true
		f.follow(r, c)
	}
	f.stale = false // what the steps came to has been given already
	f.act(r)
}

// nextInScript returns the call that finished first there, or else an invocation that never did.
func (f *flow) nextInScript(r *request, given map[*call]bool) (next *call) {
	var earliest replay.Record
	for _, c := range r.calls {
		if record, finished := f.scripted(c); finished && !given[c] && (next == nil || replay.Compare(record, earliest) < 0) {
			next, earliest = c, record
		}
	}
	if i := slices.IndexFunc(r.calls, func(c *call) bool { return c.tool == "invoke" && !given[c] }); next == nil && i >= 0 {
		return r.calls[i]
	}
	return next
}

func (f *flow) scripted(c *call) (_ replay.Record, finished bool) {
	record, saved := f.script.Load(c.Key)
	return record, saved && record.Until.IsZero()
}

// follow does a step's work, and reports whether the step has a result to give.
func (f *flow) follow(r *request, c *call) bool {
	if c.Finished() {
		return true
	}
	scripted, finished := f.scripted(c)
	if c.tool == "sleep" || c.tool == "sleepUntil" || c.tool == "waitForEvent" {
		c.Wait = &replay.Wait{}
	}
	for again := true; again && r.begin(c); {
		value, err := f.work(r, c, scripted)
		if !finished {
			return false
		}
		_, again = r.Attempted(&c.Call, value, err)
	}
	return true
}

// work makes one attempt. Where its outcome could not be compared with the script's, it gives that.
func (f *flow) work(r *request, c *call, scripted replay.Record) (json.RawMessage, error) {
	if r.fault != nil {
		return nil, r.fault
	}
	if c.tool == "invoke" {
		// Its own steps and effects are compared, so its result need not be.
		if d := readDiary(f.script, prefixOf(c.Key)); d.Invoked != nil {
			f.invoke(&pause{Invokes: d.Invoked.Function, Payload: &d.Invoked.Event, call: c.Call})
		}
	} else {
		var own struct {
			Value json.RawMessage
			Error *failure
		}
		if !f.host.Call("inngest.work", r.order(c), &own) {
			f.host.Crash(tracer.CodeDeadlock, fmt.Sprintf("step %q"+stuck, c.Key.ID), c.File, c.Line)
		}
		switch {
		case own.Error != nil && own.Error.Name == "NonRetriableError":
			return nil, own.Error.forCore(nil)
		case own.Error != nil:
			return nil, errors.New(own.Error.Message)
		case own.Value != nil && !f.fn.Middleware: // which may have changed what was saved
			return own.Value, nil
		}
	}
	if scripted.Failed {
		return nil, replay.Permanent{Err: errors.New(scripted.Error)}
	}
	return scripted.Value, nil
}
