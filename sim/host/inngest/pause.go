package inngest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A pause is a step that the server completes: a sleep, a wait for an event, or an
// invocation. The memo stores its exported fields while it is open.
type pause struct {
	File       string `json:",omitempty"`
	Line       int    `json:",omitempty"`
	Event, If  string `json:",omitempty"`
	IsSignal   bool   `json:",omitempty"`      // Event names a signal
	SeenEvents int    `json:"Heard,omitempty"` // outside events that came before it, or did not match
	Invokes    string `json:",omitempty"`
	Payload    *event `json:",omitempty"`

	run         *replay.Run
	call        replay.Call
	seenSent    int // like SeenEvents, for the events that functions have sent
	announcedAt int // the number of requests, plus one, when the trace last reported this wait
}

// pause begins a step that the SDK has reported, unless an earlier request did.
func (x *execution) pause(r *request, c *call, o op) {
	p := x.pauseAt(c.Key)
	if r.Recall(&c.Call); c.Finished() { // an event sent in this same response has ended it
		return
	}
	isLeftOver := p != nil && r.response.Returned
	if p == nil {
		if !x.withinSizeLimits(c, o) || !x.addPause(r, c, o) {
			return
		}
		p = x.pauses[len(x.pauses)-1]
	}
	p.File, p.Line = c.File, c.Line
	if p.attach(r.Run, c.Key); p.Invokes == "" {
		x.announce(p)
	}
	if isLeftOver {
		x.warnLosingWait(p)
	}
	x.dropFinished()
}

// result returns what a wait gives the function when an event ends it.
func (p *pause) result(whole json.RawMessage) json.RawMessage {
	var e event
	if !p.IsSignal || json.Unmarshal(whole, &e) != nil {
		return whole
	}
	return encode(object{"signal": e.Name, "data": e.Data})
}

func (x *execution) pauseAt(key replay.Key) *pause {
	if i := slices.IndexFunc(x.pauses, func(p *pause) bool { return p.call.Key == key }); i >= 0 {
		return x.pauses[i]
	}
	return nil
}

func (x *execution) addPause(r *request, c *call, o op) bool {
	var opts struct {
		If, Timeout string
		FunctionID  string `json:"function_id"`
		Payload     *event
	}
	_ = json.Unmarshal(o.Opts, &opts) // a sleep has none
	p := &pause{File: c.File, Line: c.Line, If: opts.If, Invokes: opts.FunctionID, Payload: opts.Payload, SeenEvents: len(x.opts.Inbox), seenSent: len(x.sent)}
	if o.Op == "Sleep" {
		opts.Timeout = o.Name
	}
	x.checkDuration(c, opts.Timeout)
	until := endOf(opts.Timeout, x.now())
	if p.IsSignal = o.Op == "WaitForSignal"; p.IsSignal || o.Op == "WaitForEvent" {
		p.Event = o.Name
	}
	switch {
	case p.Invokes == "" && until.Sub(x.now()) > maxWait:
		x.abort(&c.Call, tracer.CodePlatformLimit, "InngestErrTimeoutTooLong", fmt.Sprintf("Step %q would wait for more than a year, which is the limit.", c.Key.ID), "Wait in several shorter steps.")
		return false
	case p.Invokes == "":
		if !p.IsSignal && !x.checkWait(p, c) {
			return false
		}
	case !r.begin(c):
		return false
	case r.fault != nil:
		r.Attempted(&c.Call, nil, newFailure("Error", r.fault.Error()).replayError(nil))
		x.markDirty()
		return false
	case opts.Timeout == "":
		until = until.Add(maxWait)
	}
	if until.Before(x.now()) {
		until = x.now()
	}
	x.saveInternal(c.Key, until, p)
	if x.pauses = append(x.pauses, p); x.state.Ended != "" {
		x.state.Ended = ""
		x.saveState()
	}
	return true
}

// announce reports an open sleep or wait. Readers of a trace expect this after the start of the last run.
func (s *Server) announce(p *pause) {
	if next := len(s.requests) + 1; p.announcedAt != next {
		p.announcedAt = next
		p.run.Begin(&p.call)
	}
}

// attach sets the run that the pause's trace events belong to.
func (p *pause) attach(run *replay.Run, key replay.Key) {
	p.run, p.call = run, replay.Call{Key: key, File: p.File, Line: p.Line}
	if p.Invokes == "" {
		p.call.Wait = &replay.Wait{Event: p.Event}
	}
	run.Recall(&p.call)
}

// reopenPauses resumes the pauses of an earlier process, which can end without any request.
func (x *execution) reopenPauses() {
	for _, key := range sortedKeys(x.memo) {
		record, _ := x.memo.Load(key)
		p := &pause{seenSent: len(x.sent)}
		if _, ours := x.sdkID(key); ours && !record.Until.IsZero() && json.Unmarshal(record.Value, p) == nil {
			p.attach(x.Engine.Enter(tracer.NoRun), key)
			x.pauses = append(x.pauses, p)
		}
	}
}

// resolvePauses ends each pause that is over, and runs each invoked function until it ends or waits.
func (x *execution) resolvePauses() {
	x.processEvents()
	for _, p := range slices.Clone(x.pauses) {
		if x.end != nil || p.Invokes == "" {
			continue
		}
		var end *ending
		if x.canEndInTime(p) {
			end = x.invoke(p)
		}
		if end == nil && !x.now().Before(p.call.Record.Until) {
			end = &ending{failure: newFailure("InngestInvokeTimeoutError", "timed out waiting for the invoked function to complete")}
		}
		if end == nil {
			continue
		}
		var err error
		if end.failure != nil {
			err = end.failure.replayError(nil)
		}
		p.run.Attempted(&p.call, end.value, err)
		x.dropFinished()
	}
}

// canEndInTime reports false if the clock has jumped past an invocation's timeout, and
// the invoked function was still in its waits at that time.
func (x *execution) canEndInTime(p *pause) bool {
	child, deadline := x.invokedBy(p), p.call.Record.Until
	if x.now().Before(deadline) || child == nil || len(child.pauses) == 0 {
		return true
	}
	waits := slices.Clone(child.pauses)
	child.processEvents()
	return slices.ContainsFunc(waits, func(wait *pause) bool {
		return wait.Invokes != "" || wait.call.Finished() && !wait.call.Record.At.After(deadline)
	})
}

// invokedBy returns the pause's function if it is open in this process.
func (x *execution) invokedBy(p *pause) *execution {
	if i := slices.IndexFunc(x.executions, func(child *execution) bool { return child.invoker == p.call.Key }); i > 0 {
		return x.executions[i]
	}
	return nil
}

func (x *execution) dropFinished() {
	before := len(x.pauses)
	if x.pauses = slices.DeleteFunc(x.pauses, func(p *pause) bool { return p.call.Finished() }); len(x.pauses) < before {
		x.markDirty()
	}
}

// invoke returns how the invoked function ended, or nil if it has not.
func (x *execution) invoke(p *pause) *ending {
	child := x.invokedBy(p)
	if child == nil {
		fn, found := x.functions[p.Invokes]
		if !found {
			return &ending{failure: newFailure("Error", fmt.Sprintf("could not find function with ID: %s", p.Invokes))}
		}
		trigger := *cmp.Or(p.Payload, &event{})
		trigger.Name = invokedEvent
		child = x.open(fn, p.call.Key, prefixOf(p.call.Key), trigger)
		child.state.Invoked = &start{fn.Slug, p.call.Key, trigger}
		child.saveState()
	}
	child.drive()
	return child.end
}
