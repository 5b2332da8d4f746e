package inngest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// An execution is one function from its triggering event to its result. Inngest calls this a run.
type execution struct {
	*Server
	fn      Function
	invoker replay.Key // the step that started it; zero for the function that the user chose
	prefix  string     // added to its steps' keys
	event   event
	state   functionState

	dirty     bool // it has a new result and must be entered again
	parallel  bool // the SDK has reported several steps at once
	stateSize int  // total size of its results, in bytes
	pauses    []*pause
	retries   replay.Attempts[*call]
	end       *ending

	notedCheckpoint, notedCheckpointing, notedHold bool // notes that the trace already has
}

// An ending is a function's result: a value or a failure.
type ending struct {
	value   json.RawMessage
	failure *failure
}

// A functionState is what the memo stores about an execution, apart from its steps.
// Its JSON is part of the memo database's format.
type functionState struct {
	Began      time.Time
	SeenEvents int    `json:"Heard,omitempty"` // outside events that came before it began, or did not cancel it
	Failures   int    `json:",omitempty"`      // consecutive errors thrown outside any step
	Results    int    `json:",omitempty"`      // how many results it had at those errors
	Ended      string `json:",omitempty"`      // "returned" or "cancelled"
	// SDKDependent means that a reference run cannot reproduce it, for example because the function reads attempt.
	SDKDependent bool     `json:"Bound,omitempty"`
	Batch        batch    `json:",omitempty"`
	Aborted      *failure `json:",omitempty"`        // set if the server failed it
	OnFailure    *start   `json:"Handles,omitempty"` // set if it is an onFailure handler
	Invoked      *start   `json:",omitempty"`        // set if a step invoked it
}

// A start records how an invoked function or an onFailure handler was started.
type start struct {
	Function string
	Invoker  replay.Key
	Event    event
}

const stateID = replay.Within + "function "

func loadState(memo Memo, prefix string) (d functionState) {
	record, _ := memo.Load(replay.Key{ID: stateID + prefix})
	_ = json.Unmarshal(record.Value, &d) // it stays zero if there is none
	return d
}

func (x *execution) saveState() {
	x.saveInternal(replay.Key{ID: stateID + x.prefix}, x.state.Began, x.state)
}

// markSDKDependent records that this execution cannot be compared with a reference run.
func (s *Server) markSDKDependent() {
	if root := s.executions[0]; !root.state.SDKDependent {
		root.state.SDKDependent = true
		root.saveState()
	}
}

// open starts an execution, or resumes it from the memo.
func (s *Server) open(fn Function, invoker replay.Key, prefix string, trigger event) *execution {
	x := &execution{Server: s, fn: fn, invoker: invoker, prefix: prefix, event: trigger, state: loadState(s.memo, prefix), dirty: true}
	if x.state.Began.IsZero() {
		x.state.Began, x.state.SeenEvents = s.now(), len(s.opts.Inbox)
		if s.script != nil {
			x.state.Began = cmp.Or(loadState(s.script, prefix).Began, x.state.Began)
		}
		x.saveState()
	}
	x.event.ID, x.event.TS = "trigger-"+x.runID(), x.state.Began.UnixMilli()
	if x.event = x.event.withDefaults(); x.state.Aborted != nil {
		x.end = &ending{failure: newFailure(x.state.Aborted.Name, x.state.Aborted.Message)}
	}
	x.checkConfig()
	s.executions = append(s.executions, x)
	x.reopenPauses()
	s.progress++
	return x
}

func prefixOf(invoker replay.Key) string {
	if invoker.Repeat == 0 {
		return invoker.ID + replay.Within
	}
	return fmt.Sprint(invoker.ID, "#", invoker.Repeat+1, replay.Within)
}

// runID is the same in every process.
func (x *execution) runID() string { return ulid(x.fn.Slug + x.prefix) }

func (x *execution) label() string {
	if x.prefix == "" {
		return ""
	}
	return x.fn.ID
}

// drive enters the function until it ends or has to wait.
func (x *execution) drive() {
	for x.resolvePauses(); x.end == nil; x.resolvePauses() {
		switch held := x.blockedByBatch(); {
		case x.dirty && x.script != nil:
			x.dirty = false
			x.runReference()
		case x.dirty && (!held || x.interruptedBatch()):
			x.dirty, x.notedHold = false, false
			x.discover()
		case len(x.retries) > 0:
			x.retryNext()
		case held && !x.notedHold:
			x.notedHold = true
			x.noteBatchHold()
		default:
			return
		}
	}
}

// capToDeadline returns due, or the deadline from the function's timeouts.finish if that is sooner.
func (x *execution) capToDeadline(due time.Time) time.Time {
	if deadline := endOf(x.fn.Timeouts.Finish, x.state.Began); deadline.After(x.state.Began) && deadline.Before(due) {
		return deadline
	}
	return due
}

// markDirty records that the function must be entered again.
func (x *execution) markDirty() {
	x.dirty = true
	x.progress++
}

// handleReturn ends the execution with the value that its function returned.
func (x *execution) handleReturn(r *request, value json.RawMessage) {
	x.emit(tracer.Event{Kind: tracer.Return, Run: r.Number, Value: tracer.Preview(value)})
	if i := slices.IndexFunc(r.calls, func(c *call) bool { return !c.Finished() }); i >= 0 && !r.planning && x.script == nil {
		r.WarnUnawaited(&r.calls[i].Call, "Await it, or it may never run.")
	}
	x.finish(ending{value: value}, "returned")
}

// handleThrow schedules another try after an error outside any step, or ends the execution.
func (x *execution) handleThrow(r *request, thrown *failure) {
	at := x.host.Locate(thrown.Stack)
	e := tracer.Event{Kind: tracer.Return, Run: r.Number, State: tracer.StateError, Text: thrown.Message, File: at.File, Line: at.Line}
	attempt := x.failuresAt(r.results)
	if backoff := r.response.backoff(attempt, x.now()); backoff != nil && attempt+1 < x.fn.attempts() {
		e.Code = tracer.CodeRetried
		x.emit(e)
		x.state.Failures, x.state.Results = attempt+1, r.results
		x.saveState()
		x.sleepUntil(x.now().Add(*backoff))
		x.markDirty()
		return
	}
	x.emit(e)
	x.handleFailure(thrown)
	x.finish(ending{failure: thrown}, "returned")
}

// failuresAt counts the errors thrown outside any step. The count restarts with each new result.
func (x *execution) failuresAt(results int) int {
	if results != x.state.Results {
		return 0
	}
	return x.state.Failures
}

func (x *execution) finish(end ending, how string) {
	x.end, x.state.Ended = &end, how
	x.saveState()
	x.progress++
}

// handleFailure starts the function's onFailure handler, unless it has none or an earlier process started it.
func (x *execution) handleFailure(thrown *failure) {
	handler, has := x.functions[x.fn.Slug+"-failure"]
	invoker := x.keyOf("onFailure")
	if !has || handler.Exported || loadState(x.memo, prefixOf(invoker)).OnFailure != nil {
		return
	}
	failed := event{Name: failedEvent, Data: encode(object{
		"error": thrown.raw, "result": thrown.raw, "event": x.event, "events": []event{x.event},
		"function_id": x.fn.Slug, "run_id": x.runID(), "_inngest": object{"status": "Failed"},
	})}
	h := x.open(handler, invoker, prefixOf(invoker), failed)
	h.state.OnFailure = &start{handler.Slug, invoker, failed}
	h.saveState()
}

// reopenOthers resumes each onFailure handler and invoked function that an earlier process left unfinished.
func (s *Server) reopenOthers() {
	for _, key := range sortedKeys(s.memo) {
		prefix, isState := strings.CutPrefix(key.ID, stateID)
		if !isState {
			continue
		}
		d := loadState(s.memo, prefix)
		began := cmp.Or(d.OnFailure, d.Invoked, &start{})
		if fn, has := s.functions[began.Function]; has && d.Ended == "" {
			s.open(fn, began.Invoker, prefix, began.Event)
		}
	}
}

func sortedKeys(memo Memo) []replay.Key {
	return slices.SortedFunc(maps.Keys(maps.Collect(memo.All())), func(a, b replay.Key) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), a.Repeat-b.Repeat)
	})
}
