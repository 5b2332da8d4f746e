package inngest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A retry is a step whose next attempt is due at a time.
type retry struct {
	step *call
	due  time.Time
}

// discover asks the function what comes next, and executes the steps among that.
func (f *flow) discover() {
	if _, pending := f.batchState(); len(f.diary.Batch) > 0 {
		f.parallel = len(pending) > 0
	}
	r := f.send(nil)
	r.resumesBatch = f.heldBack()
	if r.await(r.stopped); !f.withinStepLimit(r) {
		r.close()
		return
	}
	planned := slices.DeleteFunc(f.execute(r), func(step *call) bool {
		if !f.isRetrying(step.Key) && step.Record.Until.After(f.now()) { // an earlier process was killed between its attempts
			f.retries = append(f.retries, retry{step, step.Record.Until})
		}
		return f.end != nil || f.isRetrying(step.Key)
	})
	// Each step has a request of its own. All are made before any step ends, as they would be on a server.
	var requests []*request
	for _, step := range planned {
		r := f.send(step)
		r.await(r.stopped)
		requests = append(requests, r)
	}
	for _, group := range replay.InTurn(r.Run, requests, func(r *request) replay.Key { return planned[slices.Index(requests, r)].Key }) {
		f.execute(group...)
	}
}

func (f *flow) isRetrying(key replay.Key) bool {
	return slices.ContainsFunc(f.retries, func(r retry) bool { return r.step.Key == key })
}

// retryNext makes the attempt that is due first, unless it has to move the clock to something sooner.
func (f *flow) retryNext() {
	slices.SortStableFunc(f.retries, func(a, b retry) int { return a.due.Compare(b.due) })
	next := f.retries[0]
	sooner := f.capped(next.due)
	for _, p := range f.pauses {
		if until := p.call.Record.Until; until.Before(sooner) {
			sooner = until
		}
	}
	if left := sooner.Sub(f.now()); sooner.Before(next.due) && left > 0 {
		f.config.Clock.Sleep((left + time.Millisecond - 1).Truncate(time.Millisecond)) // rounded up, so that the wait is over
		return
	}
	f.retries = f.retries[1:]
	f.sleepUntil(next.due)
	r := f.send(next.step)
	r.await(r.stopped)
	f.execute(r)
}

// execute lets the requests go on together. It returns the steps that they only planned.
func (f *flow) execute(requests ...*request) (planned []*call) {
	var running []*request
	start := func(r *request) {
		if r.release() {
			running = append(running, r)
		} else {
			r.close()
		}
	}
	for _, r := range requests {
		start(r)
	}
	for len(running) > 0 {
		first := func() int {
			return slices.IndexFunc(f.answered, func(r *request) bool { return slices.Contains(running, r) })
		}
		running[0].await(func() bool { return first() >= 0 })
		r := f.answered[first()]
		running = slices.DeleteFunc(running, func(other *request) bool { return other == r })
		if planned = append(planned, f.act(r)...); r.carryOn() {
			start(r)
		} else {
			r.close()
		}
	}
	return planned
}

// release lets the SDK call the step's function, if it is holding one back. It
// reports false if the step has its result without that.
func (r *request) release() bool {
	c := r.held
	if c == nil {
		return true
	}
	if !r.begin(c) {
		return false
	}
	if r.checkpoints { // so it is the only request under way
		r.flow.first.Release = new(r.order(c))
	} else {
		r.flow.host.Call("inngest.release", r.order(c), nil)
	}
	return true
}

// An order names a call for the runner.
type order struct {
	Run    int    `json:"run"`
	Index  int    `json:"index"`
	Step   string `json:"step"`
	Repeat int    `json:"repeat"`
	SDKID  string `json:"sdkID"`
	Fault  string `json:"fault,omitempty"`
}

func (r *request) order(c *call) order {
	o := order{Run: r.Number, Index: c.index, Step: c.Key.ID, Repeat: c.Key.Repeat}
	if o.SDKID, _ = r.flow.sdkID(c.Key); r.fault != nil {
		o.Fault = r.fault.Error()
	}
	return o
}

// begin starts an attempt, unless the step has its result without one.
func (r *request) begin(c *call) bool {
	backoff, execute := r.Begin(&c.Call)
	if !execute {
		r.flow.stir()
		return false
	}
	r.flow.sleepUntil(r.flow.now().Add(backoff))
	c.attempted, r.lastAttempted, r.fault = true, c, r.Attempt(&c.Call)
	return true
}

// act does what a response asks for, and returns the steps that it plans.
func (f *flow) act(r *request) (planned []*call) {
	if r.response.UsedCount && r.attempt > 0 {
		f.bind()
	}
	var ops []op
	switch body := r.response.Body; {
	case !f.withinStepLimit(r):
	case r.response.Status == http.StatusPartialContent && json.Unmarshal(body, &ops) == nil:
	case f.end != nil, !f.withinResponseLimit(r):
	case r.response.Status == http.StatusOK:
		f.deliver(r, tracer.Event{Run: r.Number})
		f.returned(r, body)
	default:
		f.deliver(r, tracer.Event{Run: r.Number})
		f.threw(r, readFailure(body))
	}
	f.parallel = f.parallel || len(ops) > 1
	if r.resumesBatch {
		ops = f.withinBatch(r, ops)
	} else if r.step == nil && f.script == nil {
		f.setBatch(r, ops)
	}
	for _, o := range ops {
		if f.diary.Aborted != nil {
			break
		}
		switch o.Op {
		case "StepPlanned":
			planned = append(planned, r.parkedAt(o))
		case "StepRun", "Step", "StepError", "StepFailed":
			if c := r.parkedAt(o); f.withinSizeLimits(c, o) {
				f.attempted(r, c, o)
			}
		case "Sleep", "WaitForEvent", "InvokeFunction":
			f.deliver(r, tracer.Event{Run: r.Number})
			f.pause(r, r.parkedAt(o), o)
		default:
			var at replay.Call
			if c := r.seen(o); c != nil {
				at = c.Call
			}
			f.host.Crash(tracer.CodeUnsupported, fmt.Sprintf("step %q needs Inngest's %s, which is not simulated", o.DisplayName, o.Op), at.File, at.Line)
		}
	}
	f.deliver(r, tracer.Event{Run: r.Number})
	return planned
}

func (r *request) parkedAt(o op) *call {
	c := r.callFor(o)
	r.park()
	return c
}

// attempted saves what the SDK says that a step came to.
func (f *flow) attempted(r *request, c *call, o op) {
	var thrown *failure
	if o.Op == "StepError" || o.Op == "StepFailed" {
		thrown = readFailure(o.Error)
	}
	if !c.attempted { // its function is the SDK's own, as sendEvent's is, so it can be undone
		if executes := r.begin(c); !executes || r.fault != nil {
			if r.response.Sent = nil; !executes {
				return
			}
			thrown = newFailure("Error", r.fault.Error())
		}
	}
	f.deliver(r, c.Event(""))
	var err error
	if thrown != nil {
		r.response.NoRetry = r.response.NoRetry || o.Op == "StepFailed"
		err = thrown.forCore(r.response.backoff(c.Record.Attempts, f.now()))
	}
	if backoff, again := r.Attempted(&c.Call, json.RawMessage(cmp.Or(string(o.Data), "null")), err); again {
		f.retries = append(f.retries, retry{c, f.now().Add(backoff)})
		return
	}
	if f.stir(); f.fn.Checkpoints && !r.checkpoints && !r.planning && thrown == nil && r.attempt == 0 && !f.checkpoint {
		f.checkpoint = true
		f.note(c.Event(""), tracer.CodeCheckpoint, "Here the SDK would checkpoint and carry on. It is entered again after each step instead, as it is whenever a request ends.")
	}
}
