package inngest

import (
	"encoding/json"
	"fmt"
	"slices"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A pause is a step that the server ends: a sleep, a wait for an event, or an
// invocation. The memo keeps its exported fields until then.
type pause struct {
	File      string `json:",omitempty"`
	Line      int    `json:",omitempty"`
	Event, If string `json:",omitempty"`
	Heard     int    `json:",omitempty"` // how many outside events it has passed over, or came too late for
	Invokes   string `json:",omitempty"`
	Payload   *event `json:",omitempty"`

	run    *replay.Run
	call   replay.Call
	sent   int // as Heard, of those that functions have sent
	toldAt int // one more than how many requests there had been when the trace last said that it waits
}

// pause begins a step that the SDK has reported, unless an earlier request did.
func (f *flow) pause(r *request, c *call, o op) {
	p := f.pauseAt(c.Key)
	if r.Recall(&c.Call); c.Finished() { // an event of this very response has ended it
		return
	}
	isLeftOver := p != nil && r.response.Returned
	if p == nil {
		if !f.withinSizeLimits(c, o) || !f.addPause(r, c, o) {
			return
		}
		p = f.pauses[len(f.pauses)-1]
	}
	p.File, p.Line = c.File, c.Line
	if p.attach(r.Run, c.Key); p.Invokes == "" {
		f.announce(p)
	}
	if isLeftOver {
		f.warnOfLoser(p)
	}
	f.dropFinished()
}

func (f *flow) pauseAt(key replay.Key) *pause {
	if i := slices.IndexFunc(f.pauses, func(p *pause) bool { return p.call.Key == key }); i >= 0 {
		return f.pauses[i]
	}
	return nil
}

func (f *flow) addPause(r *request, c *call, o op) bool {
	var opts struct {
		If, Timeout string
		FunctionID  string `json:"function_id"`
		Payload     *event
	}
	_ = json.Unmarshal(o.Opts, &opts) // a sleep has none
	p := &pause{File: c.File, Line: c.Line, If: opts.If, Invokes: opts.FunctionID, Payload: opts.Payload, Heard: len(f.config.Inbox), sent: len(f.sent)}
	if o.Op == "Sleep" {
		opts.Timeout = o.Name
	}
	f.checkLength(c, opts.Timeout)
	until := endOf(opts.Timeout, f.now())
	if o.Op == "WaitForEvent" {
		p.Event = o.Name
	}
	if p.Invokes == "" {
		if !f.withinWaitLimit(c, until) || !f.checkWait(p, c) {
			return false
		}
	} else {
		if !r.begin(c) {
			return false
		}
		if r.fault != nil {
			r.Attempted(&c.Call, nil, newFailure("Error", r.fault.Error()).forCore(nil))
			f.stir()
			return false
		}
		if opts.Timeout == "" {
			until = until.Add(maxWait)
		}
	}
	if until.Before(f.now()) {
		until = f.now()
	}
	f.keep(c.Key, until, p)
	if f.pauses = append(f.pauses, p); f.diary.Ended != "" {
		f.diary.Ended = ""
		f.writeDiary()
	}
	return true
}

// announce says that a sleep or a wait is open. Readers of a trace look for that after its last run's start.
func (s *Server) announce(p *pause) {
	if next := len(s.requests) + 1; p.toldAt != next {
		p.toldAt = next
		p.run.Begin(&p.call)
	}
}

// attach makes a run the one that the pause's events belong to.
func (p *pause) attach(run *replay.Run, key replay.Key) {
	p.run, p.call = run, replay.Call{Key: key, File: p.File, Line: p.Line}
	if p.Invokes == "" {
		p.call.Wait = &replay.Wait{Event: p.Event}
	}
	run.Recall(&p.call)
}

// reopenPauses takes up those of an earlier process, which can end with no request.
func (f *flow) reopenPauses() {
	for _, key := range sortedKeys(f.config.Memo) {
		record, _ := f.config.Memo.Load(key)
		p := &pause{sent: len(f.sent)}
		if _, ours := f.sdkID(key); ours && !record.Until.IsZero() && json.Unmarshal(record.Value, p) == nil {
			p.attach(f.Engine.Enter(tracer.NoRun), key)
			f.pauses = append(f.pauses, p)
		}
	}
}

// settle ends each pause that is over, and takes each invoked function as far as it goes.
func (f *flow) settle() {
	f.hear()
	for _, p := range slices.Clone(f.pauses) {
		if f.end != nil || p.Invokes == "" {
			continue
		}
		var end *ending
		if f.canEndInTime(p) {
			end = f.invoke(p)
		}
		if end == nil && !f.now().Before(p.call.Record.Until) {
			end = &ending{failure: newFailure("InngestInvokeTimeoutError", "timed out waiting for the invoked function to complete")}
		}
		if end != nil {
			p.run.Attempted(&p.call, end.value, end.err())
			f.dropFinished()
		}
	}
}

// canEndInTime reports false if the clock has jumped past an invocation's timeout, and
// the invoked function was still in its waits at that time.
func (f *flow) canEndInTime(p *pause) bool {
	child, deadline := f.invokedBy(p), p.call.Record.Until
	if f.now().Before(deadline) || child == nil || len(child.pauses) == 0 {
		return true
	}
	waits := slices.Clone(child.pauses)
	child.hear()
	return slices.ContainsFunc(waits, func(wait *pause) bool {
		return wait.Invokes != "" || wait.call.Finished() && !wait.call.Record.At.After(deadline)
	})
}

// invokedBy returns the pause's function if it is open in this process.
func (f *flow) invokedBy(p *pause) *flow {
	if i := slices.IndexFunc(f.flows, func(child *flow) bool { return child.invoker == p.call.Key }); i > 0 {
		return f.flows[i]
	}
	return nil
}

func (f *flow) dropFinished() {
	before := len(f.pauses)
	if f.pauses = slices.DeleteFunc(f.pauses, func(p *pause) bool { return p.call.Finished() }); len(f.pauses) < before {
		f.stir()
	}
}

// invoke returns how the invoked function ended, or nil if it has not.
func (f *flow) invoke(p *pause) *ending {
	child := f.invokedBy(p)
	if child == nil {
		fn, found := f.function(p.Invokes)
		if !found {
			return &ending{failure: newFailure("Error", fmt.Sprintf("could not find function with ID: %s", p.Invokes))}
		}
		var trigger event
		if p.Payload != nil {
			trigger = *p.Payload
		}
		trigger.Name = invokedEvent
		child = f.open(fn, p.call.Key, prefixOf(p.call.Key), trigger)
		child.diary.Invoked = &start{fn.Slug, p.call.Key, trigger}
		child.writeDiary()
	}
	child.drive()
	return child.end
}

func (e *ending) err() error {
	if e.failure == nil {
		return nil
	}
	return e.failure.forCore(nil)
}
