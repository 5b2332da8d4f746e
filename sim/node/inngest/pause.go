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
	child  *flow
	toldAt int // how many requests there had been when the trace last said that it waits
}

// pause begins a step that the SDK has reported, unless an earlier request did.
func (f *flow) pause(r *request, c *call, o op) {
	i := slices.IndexFunc(f.pauses, func(p *pause) bool { return p.call.Key == c.Key })
	if r.Recall(&c.Call); c.Finished() { // an event of this very response has ended it
		return
	}
	if i < 0 {
		if !f.addPause(r, c, o) {
			return
		}
		i = len(f.pauses) - 1
	}
	p := f.pauses[i]
	p.File, p.Line = c.File, c.Line
	if p.attach(r.Run, c.Key); p.Invokes == "" {
		f.announce(p)
	}
	if p.call.Finished() {
		f.pauses = slices.Delete(f.pauses, i, i+1)
		f.stir()
	}
}

func (f *flow) addPause(r *request, c *call, o op) bool {
	var opts struct {
		If, Timeout string
		FunctionID  string `json:"function_id"`
		Payload     *event
	}
	_ = json.Unmarshal(o.Opts, &opts) // a sleep has none
	p := &pause{File: c.File, Line: c.Line, If: opts.If, Invokes: opts.FunctionID, Payload: opts.Payload, Heard: len(f.config.Inbox), sent: len(f.sent)}
	until := endOf(opts.Timeout, f.now())
	switch o.Op {
	case "Sleep":
		until = endOf(o.Name, f.now())
	case "WaitForEvent":
		p.Event = o.Name
		f.checkWait(p, c)
	default:
		if !r.begin(c) {
			return false
		}
		if r.fault != nil {
			r.Attempted(&c.Call, nil, newFailure("Error", r.fault.Error()).forCore(nil))
			f.stir()
			return false
		}
		if opts.Timeout == "" {
			until = until.Add(longestWait)
		}
	}
	if until.Before(f.now()) {
		until = f.now()
	}
	f.keep(c.Key, until, p)
	f.pauses, f.diary.Ended = append(f.pauses, p), ""
	f.writeDiary()
	return true
}

// announce says that a sleep or a wait is open. Readers of a trace look for that after its last run's start.
func (s *Server) announce(p *pause) {
	if p.toldAt != len(s.requests) {
		p.toldAt = len(s.requests)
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
		end := f.invoke(p)
		if end == nil && !f.now().Before(p.call.Record.Until) {
			end = &ending{failure: newFailure("InngestInvokeTimeoutError", "timed out waiting for the invoked function to complete")}
		}
		if end != nil {
			p.run.Attempted(&p.call, end.value, end.err())
			f.dropFinished()
		}
	}
}

func (f *flow) dropFinished() {
	before := len(f.pauses)
	if f.pauses = slices.DeleteFunc(f.pauses, func(p *pause) bool { return p.call.Finished() }); len(f.pauses) < before {
		f.stir()
	}
}

// invoke returns how the invoked function ended, or nil if it has not.
func (f *flow) invoke(p *pause) *ending {
	if p.child == nil {
		fn, found := f.function(p.Invokes)
		if !found {
			return &ending{failure: newFailure("Error", fmt.Sprintf("could not find function with ID: %s", p.Invokes))}
		}
		var trigger event
		if p.Payload != nil {
			trigger = *p.Payload
		}
		trigger.Name = invokedEvent
		p.child = f.open(fn, p.call.Key, prefixOf(p.call.Key), trigger)
		p.child.diary.Invoked = &start{fn.Slug, p.call.Key, trigger}
		p.child.writeDiary()
	}
	p.child.drive()
	return p.child.end
}

func (e *ending) err() error {
	if e.failure == nil {
		return nil
	}
	return e.failure.forCore(nil)
}
