package inngest

import (
	"cmp"
	"fmt"
	"slices"

	"reentry/sim/internal/async"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A request is one call of a function.
type request struct {
	*replay.Run
	execution    *execution
	step         *call // the step to execute; nil in a discovery request
	attempt      int
	results      int  // how many saved results it carries
	planning     bool // the SDK may not execute a step that it has just found
	resumesBatch bool // it is made only since a process was killed during a batch

	calls    []*call
	byHash   map[string]*call
	repeats  map[string]int // the next repeat number of each ID
	held     *call          // the step whose function the SDK is about to call, or has called
	response *response
	fault    error // the injected failure of the current attempt
	parked   bool

	checkpoints   bool // the SDK may save a step and carry on
	lastAttempted *call
}

// A call is one use of a step tool.
type call struct {
	replay.Call
	tool      string
	length    string // the duration or timeout, as the function wrote it
	index     int    // in its request
	attempted bool
	gateway   *gateway // nil unless the server makes the step's request
}

func (c *call) isWait() bool { return c.tool == "waitForEvent" || c.tool == "waitForSignal" }

// A ToolCall is the runner's report that a function has called a step tool.
type ToolCall struct {
	Run      int
	ID, Tool string
	Length   string
	Promise  int
	Origin   struct{ Stack string }
}

// Asked looks the step up, and returns an event that names it.
func (s *Server) Asked(a ToolCall) tracer.Event {
	r, at := s.requests[a.Run], s.host.Locate(a.Origin.Stack)
	key := r.execution.keyOf(a.ID)
	// The SDK numbers a repeat as "id:1", and passes over a number that another step has as its own ID.
	for key.Repeat = r.repeats[a.ID]; r.byHash[r.execution.hashOf(key)] != nil; {
		key.Repeat++
	}
	r.repeats[a.ID] = key.Repeat + 1
	c := r.add(replay.Call{Key: key, File: at.File, Line: at.Line})
	c.tool, c.length = a.Tool, a.Length
	r.Recall(&c.Call)
	lookUp := c.Event(tracer.MemoMiss)
	if c.Finished() {
		lookUp.Kind = tracer.MemoHit
	}
	if c.isWait() && c.Record.Failed {
		lookUp.Code = tracer.CodeTimeout
	}
	s.emit(lookUp)
	e := c.Event("")
	e.Function = r.execution.label()
	return e
}

// A Loss is the runner's report that saving a step's result dropped or changed a value.
type Loss struct {
	Run, Index int
	Lost       string // such as "a BigInt"
}

// Lost warns of a loss.
func (s *Server) Lost(l Loss) {
	if calls := s.requests[l.Run].calls; l.Index < len(calls) {
		s.Engine.WarnNotPlain(&calls[l.Index].Call, l.Lost)
	}
}

// Nested returns the error for a step that was called inside another, on which the SDK would wait forever.
func (s *Server) Nested(a ToolCall) string {
	at := s.host.Locate(a.Origin.Stack)
	return s.Engine.RefuseNested(&replay.Call{Key: s.requests[a.Run].execution.keyOf(a.ID), Run: a.Run, File: at.File, Line: at.Line}).Error()
}

func (r *request) add(c replay.Call) *call {
	c.Retry.Attempts = r.execution.fn.attempts()
	added := &call{Call: c, index: len(r.calls)}
	r.calls, r.byHash[r.execution.hashOf(c.Key)] = append(r.calls, added), added
	return added
}

// hashOf returns the name of a step in the protocol.
func (x *execution) hashOf(key replay.Key) string {
	id, _ := x.sdkID(key)
	return hash(id)
}

// parkedAt parks the request, and returns the call that an op reports. Middleware can add calls that the function did not make.
func (r *request) parkedAt(o op) *call {
	if c := r.byHash[o.ID]; c != nil {
		r.park()
		return c
	}
	x := r.execution
	key := x.keyOf(o.Userland.ID)
	if x.hashOf(key) != o.ID {
		key.Repeat = o.Userland.Index
	}
	if x.hashOf(key) != o.ID {
		x.crash(tracer.CodeUnsupported, replay.Call{}, "the SDK reported the step %q, which the function was not seen to call", o.DisplayName)
	}
	x.markSDKDependent()
	c := r.add(replay.Call{Key: key})
	r.Recall(&c.Call)
	miss := c.Event(tracer.MemoMiss)
	miss.State = tracer.StateUnordered // the server learns of it only now
	x.emit(miss)
	r.park()
	return c
}

// maxReentries is how many results a function is entered again for before the SDK may
// checkpoint. Each re-entry replays all earlier steps, so the cost is quadratic.
const maxReentries = 100

// send makes a call request for one step or, if step is nil, to discover the next steps.
// Except in a reference run, it waits until the function has stopped.
func (x *execution) send(step *call) *request {
	r := &request{Run: x.Engine.Enter(len(x.requests)), execution: x, planning: x.parallel || x.script != nil}
	r.step, r.byHash, r.repeats = step, map[string]*call{}, map[string]int{}
	steps, stack := x.savedResults(r)
	r.results, r.attempt = len(stack), x.failuresAt(len(stack))
	stepID, uninterrupted := "step", x.opts.Interrupt == async.None
	if step != nil {
		stepID, r.attempt = x.hashOf(step.Key), step.Record.Attempts
	}
	r.checkpoints = step == nil && x.fn.Checkpoints && !r.planning && r.attempt == 0 && (uninterrupted || r.results >= maxReentries)
	x.requests = append(x.requests, r)
	x.emit(tracer.Event{Kind: tracer.Enter, Run: r.Number, Step: x.invoker.ID, Repeat: x.invoker.Repeat})
	ctx := object{
		"run_id": x.runID(), "attempt": r.attempt, "max_attempts": x.fn.attempts(), "disable_immediate_execution": r.planning,
		"use_api": false, "stack": object{"stack": stack, "current": len(stack)},
	}
	if r.checkpoints { // the SDK does so only if it has these IDs
		ctx["fn_id"], ctx["qi_id"] = x.fn.Slug, x.runID()
	}
	if r.checkpoints && !uninterrupted && !x.notedCheckpointing {
		x.notedCheckpointing = true
		x.note(tracer.Event{Run: r.Number}, tracer.CodeCheckpointing, fmt.Sprintf(
			"The function has saved %d steps. From here on the SDK checkpoints, as it does in production: "+
				"it saves each step and continues without entering the function again.", r.results))
	}
	x.host.Call("inngest.send", object{
		"run": r.Number, "function": x.label(), "slug": x.fn.Slug, "stepId": stepID, "straight": x.script != nil, "checkpoints": r.checkpoints,
		"body": object{"event": x.event, "events": []event{x.event}, "steps": steps, "ctx": ctx, "version": -1}, // the SDK chooses the version
	}, nil)
	if x.script == nil {
		r.resumesBatch = step == nil && x.blockedByBatch()
		r.await(r.stopped)
	}
	return r
}

// savedResults returns the execution's results by hash, and the hashes in the order of completion.
func (x *execution) savedResults(r *request) (steps object, stack []string) {
	steps, stack, x.stateSize = object{}, []string{}, 0
	records := map[string]replay.Record{}
	for key, record := range cmp.Or(x.script, x.memo).All() {
		if id, ours := x.sdkID(key); ours && record.Until.IsZero() {
			id = hash(id)
			x.stateSize += len(record.Value)
			steps[id], records[id], stack = memoized(record), record, append(stack, id)
		} else if ours {
			r.planning = true // another step is in progress
		}
	}
	slices.SortFunc(stack, func(a, b string) int { return replay.Compare(records[a], records[b]) })
	return steps, stack
}

// pendingOrders are sent with the next [Server.receive], which halves the round trips of a checkpoint.
type pendingOrders struct {
	Release  *order `json:"release,omitempty"`
	Continue *int   `json:"carryOn,omitempty"`
}

// receive waits for the runner's next message about any request. It reports false if none can arrive.
func (s *Server) receive() bool {
	var message struct {
		Run      int
		Held     *int
		Response *response
	}
	first := s.pending
	if s.pending = (pendingOrders{}); !s.host.Call("inngest.next", first, &message) {
		return false
	}
	r := s.requests[message.Run]
	if message.Held != nil {
		if r.held = r.calls[*message.Held]; !r.checkpoints {
			r.park()
		}
	}
	if message.Response != nil {
		r.response = message.Response
		r.response.unwrapResult()
	}
	return true
}

// deadlock ends the program, because a step or, if c is nil, the function itself is stuck.
func (s *Server) deadlock(c *call) {
	if c != nil {
		s.host.Halt(async.Deadlock(fmt.Sprintf("step %q", c.Key.ID), async.Place{File: c.File, Line: c.Line}, nil))
	}
	s.host.Halt(async.Deadlock("the function", async.Place{}, nil))
}

// await receives messages until done, and reports a deadlock if they stop first.
func (r *request) await(done func() bool) {
	for !done() {
		if !r.execution.receive() {
			r.execution.deadlock(r.held)
		}
	}
}

// stopped reports whether the function has run as far as the SDK lets it.
func (r *request) stopped() bool { return r.held != nil || r.response != nil }

// park reports the steps whose promises the SDK leaves pending.
func (r *request) park() {
	if r.parked || r.response != nil && r.response.Checkpoint {
		return
	}
	emit := func(c *call, kind tracer.Kind, state tracer.State) {
		e := c.Event(kind)
		e.State = state
		r.execution.emit(e)
	}
	for _, c := range r.calls {
		if c.Finished() {
			continue
		}
		if !r.parked {
			r.parked = true
			emit(c, tracer.Interrupt, tracer.StatePark)
		}
		emit(c, tracer.Parked, tracer.StateAwait)
	}
}

// close frees the request, here and in the runner.
func (r *request) close() {
	r.execution.host.Call("inngest.close", r.Number, nil)
	r.Close()
	r.calls, r.byHash, r.repeats, r.response = nil, nil, nil, nil
}
