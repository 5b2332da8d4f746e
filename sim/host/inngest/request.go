package inngest

import (
	"encoding/json"
	"fmt"
	"slices"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A request is one call of a function.
type request struct {
	*replay.Run
	flow         *flow
	step         *call // that it is to execute; nil if it asks what comes next
	attempt      int
	results      int  // how many it carries
	planning     bool // the SDK may not execute a step that it has just found
	resumesBatch bool // it is made only since a process was killed during a batch

	calls    []*call
	byHash   map[string]*call
	repeats  map[string]int // the next for each ID
	held     *call          // the step whose function the SDK is about to call, or has called
	response *response
	fault    error // what a step is made to fail with, if it had no function to hold back
	parked   bool

	checkpoints   bool // the SDK may save a step and carry on
	lastAttempted *call
}

// A call is one use of a step tool.
type call struct {
	replay.Call
	tool      string
	length    string // of its sleep or timeout, as the function gave it
	index     int    // in its request
	attempted bool
}

// An Asking is the runner's word that a function has called a step tool.
type Asking struct {
	Run      int
	ID, Tool string
	Length   string
}

// Asked looks the step up, and returns an event that names it.
func (s *Server) Asked(a Asking, file string, line int) tracer.Event {
	r := s.requests[a.Run]
	key := r.flow.keyOf(a.ID)
	// The SDK numbers a repeat as "id:1", and passes over a number that another step has as its own ID.
	for key.Repeat = r.repeats[a.ID]; r.byHash[r.flow.hashOf(key)] != nil; {
		key.Repeat++
	}
	r.repeats[a.ID] = key.Repeat + 1
	c := r.add(replay.Call{Key: key, File: file, Line: line})
	c.tool, c.length = a.Tool, a.Length
	r.Recall(&c.Call)
	lookUp := c.Event(tracer.MemoMiss)
	if c.Finished() {
		lookUp.Kind = tracer.MemoHit
	}
	if c.tool == "waitForEvent" && c.Record.Failed {
		lookUp.Code = tracer.CodeTimeout
	}
	s.emit(lookUp)
	e := c.Event("")
	e.Function = r.flow.label()
	return e
}

// Lost warns that a step's result came back from the SDK without a value such as "a BigInt".
func (s *Server) Lost(run, index int, value string) {
	if calls := s.requests[run].calls; index < len(calls) {
		s.Engine.WarnNotPlain(&calls[index].Call, value)
	}
}

// Nested returns the message for a step that was called inside another, for which the SDK would wait for ever.
func (s *Server) Nested(a Asking, file string, line int) string {
	return s.Engine.RefuseNested(&replay.Call{Key: s.requests[a.Run].flow.keyOf(a.ID), Run: a.Run, File: file, Line: line}).Error()
}

func (r *request) add(c replay.Call) *call {
	c.Retry.Attempts = r.flow.fn.attempts()
	added := &call{Call: c, index: len(r.calls)}
	r.calls, r.byHash[r.flow.hashOf(c.Key)] = append(r.calls, added), added
	return added
}

// hashOf returns the name of a step in the protocol.
func (f *flow) hashOf(key replay.Key) string {
	id, _ := f.sdkID(key)
	return hash(id)
}

func (f *flow) reports(o op, key replay.Key) bool { return f.hashOf(key) == o.ID }

// seen returns the function's own call that an op reports, or nil.
func (r *request) seen(o op) *call { return r.byHash[o.ID] }

// callFor returns the call that an op reports. Middleware can make one that the function did not.
func (r *request) callFor(o op) *call {
	if c := r.seen(o); c != nil {
		return c
	}
	f := r.flow
	key := f.keyOf(o.Userland.ID)
	if !f.reports(o, key) {
		key.Repeat = o.Userland.Index
	}
	if !f.reports(o, key) {
		f.host.Crash(tracer.CodeUnsupported, fmt.Sprintf("the SDK reported the step %q, which the function was not seen to call", o.DisplayName), "", 0)
	}
	f.bind()
	c := r.add(replay.Call{Key: key})
	r.Recall(&c.Call)
	miss := c.Event(tracer.MemoMiss)
	miss.State = tracer.StateUnordered // it is heard of only now
	f.emit(miss)
	return c
}

// send makes a call request: for one step, or with nil to see what comes next.
func (f *flow) send(step *call) *request {
	r := &request{Run: f.Engine.Enter(len(f.requests)), flow: f, planning: f.parallel || f.script != nil}
	r.step, r.byHash, r.repeats = step, map[string]*call{}, map[string]int{}
	steps, stack := f.state(r)
	r.results, r.attempt = len(stack), f.failuresAt(len(stack))
	stepID := "step"
	if step != nil {
		stepID, r.attempt = f.hashOf(step.Key), step.Record.Attempts
	}
	r.checkpoints = step == nil && r.mayCheckpoint()
	f.requests = append(f.requests, r)
	f.emit(tracer.Event{Kind: tracer.Enter, Run: r.Number, Step: f.invoker.ID, Repeat: f.invoker.Repeat})
	type object = map[string]any // of JSON
	f.host.Call("inngest.send", object{
		"run": r.Number, "function": f.label(), "slug": f.fn.Slug, "stepId": stepID, "straight": f.script != nil, "checkpoints": r.checkpoints,
		"body": object{
			"event": f.event, "events": []event{f.event}, "steps": steps, "version": -1, // which leaves it to the SDK
			"ctx": r.allowCheckpoints(object{
				"run_id": f.runID(), "attempt": r.attempt, "max_attempts": f.fn.attempts(), "disable_immediate_execution": r.planning,
				"use_api": false, "stack": object{"stack": stack, "current": len(stack)},
			}),
		},
	}, nil)
	return r
}

// state returns the flow's results, and their hashes in the order that they came.
func (f *flow) state(r *request) (steps map[string]map[string]json.RawMessage, stack []string) {
	memo := f.config.Memo
	if f.script != nil {
		memo = f.script
	}
	steps, stack = map[string]map[string]json.RawMessage{}, []string{}
	records := map[string]replay.Record{}
	f.stateSize = 0
	for key, record := range memo.All() {
		if id, ours := f.sdkID(key); ours && record.Until.IsZero() {
			id = hash(id)
			f.stateSize += len(record.Value)
			steps[id], records[id], stack = memoized(record), record, append(stack, id)
		} else if ours {
			r.planning = true // something else is under way
		}
	}
	slices.SortFunc(stack, func(a, b string) int { return replay.Compare(records[a], records[b]) })
	return steps, stack
}

// listen takes the next thing that happens to any request. It reports false if nothing can.
func (s *Server) listen() bool {
	var heard struct {
		Run      int
		Held     *int
		Response *response
	}
	first := s.first
	if s.first = (firstOrders{}); !s.host.Call("inngest.next", first, &heard) {
		return false
	}
	r := s.requests[heard.Run]
	if heard.Held != nil {
		if r.held = r.calls[*heard.Held]; !r.checkpoints {
			r.park()
		}
	}
	if heard.Response != nil {
		heard.Response.unwrapResult()
		r.response, s.answered = heard.Response, append(s.answered, r)
	}
	return true
}

const stuck = " can never go on: it waits for a promise that nothing is left to settle"

// await listens until done, and ends the program if that never comes.
func (r *request) await(done func() bool) {
	for !done() {
		if r.flow.listen() {
			continue
		}
		what, at := "the function", replay.Call{}
		if r.held != nil {
			what, at = fmt.Sprintf("step %q", r.held.Key.ID), r.held.Call
		}
		r.flow.host.Crash(tracer.CodeDeadlock, what+stuck, at.File, at.Line)
	}
}

// stopped reports whether the function has got as far as the SDK lets it.
func (r *request) stopped() bool { return r.held != nil || r.response != nil }

// park tells of the steps whose promises the SDK leaves pending.
func (r *request) park() {
	if r.parked || r.response != nil && r.response.Checkpoint {
		return
	}
	tell := func(c *call, kind tracer.Kind, state tracer.State) {
		e := c.Event(kind)
		e.State = state
		r.flow.emit(e)
	}
	for _, c := range r.calls {
		if c.Finished() {
			continue
		}
		if !r.parked {
			r.parked = true
			tell(c, tracer.Interrupt, tracer.StatePark)
		}
		tell(c, tracer.Parked, tracer.StateAwait)
	}
}

// close lets go of the request, on both sides.
func (r *request) close() {
	f := r.flow
	f.host.Call("inngest.close", r.Number, nil)
	f.answered = slices.DeleteFunc(f.answered, func(other *request) bool { return other == r })
	r.Close()
	r.calls, r.byHash, r.repeats, r.response = nil, nil, nil, nil
}
