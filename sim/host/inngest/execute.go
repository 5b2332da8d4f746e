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

// discover asks the function which steps come next, and executes them.
func (x *execution) discover() {
	if _, pending := x.batchState(); len(x.state.Batch) > 0 {
		x.parallel = len(pending) > 0
	}
	r := x.send(nil)
	if !x.withinStepLimit(r) {
		r.close()
		return
	}
	planned := slices.DeleteFunc(x.execute(r), func(step *call) bool {
		if !x.isRetrying(step.Key) && step.Record.Until.After(x.now()) { // an earlier process was killed between its attempts
			x.retries.Add(step, step.Record.Until)
		}
		return x.end != nil || x.isRetrying(step.Key)
	})
	// Each step has a request of its own. All are made before any step ends, as they would be on a server.
	var requests []*request
	for _, step := range planned {
		requests = append(requests, x.requestFor(step))
	}
	for _, group := range replay.InTurn(r.Run, requests, func(r *request) replay.Key { return r.step.Key }) {
		x.execute(group...)
	}
}

func (x *execution) isRetrying(key replay.Key) bool {
	return slices.ContainsFunc(x.retries, func(r replay.Scheduled[*call]) bool { return r.Step.Key == key })
}

// retryNext makes the attempt that is due first. If a wait ends sooner, it only moves the clock to that.
func (x *execution) retryNext() {
	due := x.retries[0].Due
	sooner := x.capToDeadline(due)
	for _, p := range x.pauses {
		if until := p.call.Record.Until; until.Before(sooner) {
			sooner = until
		}
	}
	if left := sooner.Sub(x.now()); sooner.Before(due) && left > 0 {
		x.opts.Clock.Sleep((left + time.Millisecond - 1).Truncate(time.Millisecond)) // rounded up, so that the wait is over
		return
	}
	x.sleepUntil(due)
	x.execute(x.requestFor(x.retries.Next()))
}

// execute runs the requests concurrently. It returns the steps that they planned but did not run.
func (x *execution) execute(requests ...*request) (planned []*call) {
	var running []*request
	for _, r := range requests {
		if r.release() {
			running = append(running, r)
		} else {
			r.close()
		}
	}
	answered := func(r *request) bool { return r.response != nil }
	for len(running) > 0 {
		running[0].await(func() bool { return slices.ContainsFunc(running, answered) })
		i := slices.IndexFunc(running, answered)
		r := running[i]
		if planned = append(planned, x.handleResponse(r)...); !r.continueAfterCheckpoint() || !r.release() {
			r.close()
			running = slices.Delete(running, i, i+1)
		}
	}
	return planned
}

// release lets the SDK call the step's function, if the runner is holding one back. It
// reports false if the step got its result without an attempt.
func (r *request) release() bool {
	c := r.held
	if c == nil {
		return true
	}
	if !r.begin(c) {
		return false
	}
	if c.gateway != nil {
		r.callGateway(c)
	} else if r.checkpoints { // then no other request is in progress
		r.execution.pending.Release = new(r.order(c))
	} else {
		r.execution.host.Call("inngest.release", r.order(c), nil)
	}
	return true
}

// An order identifies a call to the runner.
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
	if o.SDKID, _ = r.execution.sdkID(c.Key); r.fault != nil {
		o.Fault = r.fault.Error()
	}
	return o
}

// begin starts an attempt. It reports false if the step got its result without one.
func (r *request) begin(c *call) bool {
	backoff, execute := r.Begin(&c.Call)
	if !execute {
		r.execution.markDirty()
		return false
	}
	r.execution.sleepUntil(r.execution.now().Add(backoff))
	c.attempted, r.lastAttempted, r.fault = true, c, r.Attempt(&c.Call)
	return true
}

// handleResponse acts on the SDK's response, and returns the steps that it plans.
func (x *execution) handleResponse(r *request) (planned []*call) {
	if r.response.UsedCount && r.attempt > 0 {
		x.markSDKDependent()
	}
	var ops []op
	switch body := r.response.Body; {
	case !x.withinStepLimit(r):
	case r.response.Status == http.StatusPartialContent && json.Unmarshal(body, &ops) == nil:
	case x.end != nil:
	case len(body) > maxResponseSize:
		x.abort(&replay.Call{Run: r.Number}, tracer.CodePlatformLimit, "output_too_large",
			fmt.Sprintf("The function's result has %d bytes, and the limit is %d.", len(body), maxResponseSize), "Store the data elsewhere, and return its ID.")
	case r.response.Status == http.StatusOK:
		x.deliver(r, tracer.Event{Run: r.Number})
		x.handleReturn(r, body)
	default:
		x.deliver(r, tracer.Event{Run: r.Number})
		x.handleThrow(r, readFailure(body))
	}
	x.parallel = x.parallel || len(ops) > 1
	if r.resumesBatch {
		ops = x.withinBatch(r, ops)
	} else if r.step == nil && x.script == nil {
		x.setBatch(r, ops)
	}
	for _, o := range ops {
		if x.state.Aborted != nil {
			break
		}
		switch o.Op {
		case "StepPlanned":
			planned = append(planned, r.parkedAt(o))
		case "AIGateway", "Gateway":
			if c := r.parkedAt(o); x.withinSizeLimits(c, o) {
				c.gateway, planned = &gateway{o, r.Run}, append(planned, c)
			}
		case "StepRun", "Step", "StepError", "StepFailed":
			if c := r.parkedAt(o); x.withinSizeLimits(c, o) {
				x.attempted(r, c, o)
			}
		case "Sleep", "WaitForEvent", "WaitForSignal", "InvokeFunction":
			x.deliver(r, tracer.Event{Run: r.Number})
			x.pause(r, r.parkedAt(o), o)
		default:
			x.crash(tracer.CodeUnsupported, cmp.Or(r.byHash[o.ID], &call{}).Call, "step %q needs Inngest's %s, which is not simulated", o.DisplayName, o.Op)
		}
	}
	x.deliver(r, tracer.Event{Run: r.Number})
	return planned
}

// attempted saves the outcome of an attempt, as the SDK reported it.
func (x *execution) attempted(r *request, c *call, o op) {
	var thrown *failure
	if o.Op == "StepError" || o.Op == "StepFailed" {
		thrown = readFailure(o.Error)
	}
	if !c.attempted { // a built-in step such as sendEvent has already run, but can be undone
		if executes := r.begin(c); !executes || r.fault != nil {
			if r.response.Sent = nil; !executes {
				return
			}
			thrown = newFailure("Error", r.fault.Error())
		}
	}
	x.deliver(r, c.Event(""))
	var err error
	if thrown != nil {
		r.response.NoRetry = r.response.NoRetry || o.Op == "StepFailed"
		err = thrown.replayError(r.response.backoff(c.Record.Attempts, x.now()))
	}
	if backoff, again := r.Attempted(&c.Call, json.RawMessage(cmp.Or(string(o.Data), "null")), err); again {
		x.retries.Add(c, x.now().Add(backoff))
		return
	}
	if x.markDirty(); x.fn.Checkpoints && !r.checkpoints && !r.planning && thrown == nil && r.attempt == 0 && !x.notedCheckpoint {
		x.notedCheckpoint = true
		x.note(c.Event(""), tracer.CodeCheckpoint, "In production the SDK would checkpoint here: save the step and continue. To show the replay, the function is entered again after each step, as it is whenever a request ends.")
	}
}

// continueAfterCheckpoint lets a request that has checkpointed run its next step. It reports
// false if the request is over, or if the memo now has a result that the SDK lacks.
func (r *request) continueAfterCheckpoint() bool {
	x, c := r.execution, r.lastAttempted
	if !r.response.Checkpoint || c == nil || !c.Finished() || c.Record.Failed {
		return false
	}
	if x.resolvePauses(); x.end != nil {
		return false
	}
	r.response, r.held, r.lastAttempted, x.dirty = nil, nil, nil, false
	r.results++
	x.emit(c.Event(tracer.Resume))
	x.pending.Continue = &r.Number
	r.await(r.stopped)
	return true
}

// A gateway is the HTTP request of step.ai.infer or step.fetch. The server makes
// it, so its attempts don't enter the function.
type gateway struct {
	op  op
	run *replay.Run // that reported it
}

// requestFor returns the request that makes a planned step's next attempt.
func (x *execution) requestFor(step *call) *request {
	if step.gateway == nil {
		return x.send(step)
	}
	return &request{Run: step.gateway.run, execution: x, step: step, held: step, planning: true, byHash: map[string]*call{step.gateway.op.ID: step}}
}

// callGateway has the runner make the HTTP request, and takes the outcome as the SDK's response.
func (r *request) callGateway(c *call) {
	x, o := r.execution, c.gateway.op
	if !x.host.Call("inngest.gateway", object{"order": r.order(c), "function": x.label(), "op": o.Op, "options": o.Opts}, &o) {
		x.deadlock(c)
	}
	r.response = &response{Status: http.StatusPartialContent, Body: encode([]op{o})}
}
