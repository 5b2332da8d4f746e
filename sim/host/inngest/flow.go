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

// A flow is the life of one function.
type flow struct {
	*Server
	fn      Function
	invoker replay.Key // zero for the chosen function
	prefix  string     // of its steps' keys
	event   event
	diary   diary

	stale      bool // it has not been called since it last had something new
	parallel   bool // it has reported several steps at once
	checkpoint bool // the trace says that the SDK would checkpoint
	toldOfHold bool // the trace says that its batch holds it back
	stateSize  int  // of its results, in bytes
	pauses     []*pause
	retries    []retry
	end        *ending

	toldOfCheckpoints bool
}

// An ending has a value or a failure.
type ending struct {
	value   json.RawMessage
	failure *failure
}

// A diary is what the memo keeps of a flow, beside its steps.
type diary struct {
	Began    time.Time
	Heard    int    `json:",omitempty"` // how many outside events came before it, or have failed to cancel it
	Failures int    `json:",omitempty"` // attempts that failed outside any step,
	Results  int    `json:",omitempty"` // when it had this many results
	Ended    string `json:",omitempty"` // "returned" or "cancelled"
	// Bound says that only the SDK's own replay does what this life did, as when a function goes by its attempt.
	Bound   bool     `json:",omitempty"`
	Batch   batch    `json:",omitempty"`
	Aborted *failure `json:",omitempty"` // if the server failed it
	Handles *start   `json:",omitempty"` // if it is an onFailure
	Invoked *start   `json:",omitempty"` // if a step invoked it
}

// A start is what began a flow other than the chosen function's.
type start struct {
	Function string
	Invoker  replay.Key
	Event    event
}

const diaryID = replay.Within + "function "

func readDiary(memo Memo, prefix string) (d diary) {
	record, _ := memo.Load(replay.Key{ID: diaryID + prefix})
	_ = json.Unmarshal(record.Value, &d) // it stays zero if there is none
	return d
}

func (f *flow) writeDiary() { f.keep(replay.Key{ID: diaryID + f.prefix}, f.diary.Began, f.diary) }

// bind notes that no run straight through could be compared with this life.
func (s *Server) bind() {
	if root := s.flows[0]; !root.diary.Bound {
		root.diary.Bound = true
		root.writeDiary()
	}
}

// open begins a flow, or takes it up where the memo has it.
func (s *Server) open(fn Function, invoker replay.Key, prefix string, trigger event) *flow {
	f := &flow{Server: s, fn: fn, invoker: invoker, prefix: prefix, event: trigger, diary: readDiary(s.config.Memo, prefix), stale: true}
	if f.diary.Began.IsZero() {
		f.diary.Began, f.diary.Heard = s.now(), len(s.config.Inbox)
		if s.script != nil {
			f.diary.Began = cmp.Or(readDiary(s.script, prefix).Began, f.diary.Began)
		}
		f.writeDiary()
	}
	f.event.ID, f.event.TS = "trigger-"+f.runID(), f.diary.Began.UnixMilli()
	if f.event = f.event.filled(); f.diary.Aborted != nil {
		f.end = new(f.diary.aborted())
	}
	f.checkConfig()
	s.flows = append(s.flows, f)
	f.reopenPauses()
	s.progress++
	return f
}

func prefixOf(invoker replay.Key) string {
	if invoker.Repeat == 0 {
		return invoker.ID + replay.Within
	}
	return fmt.Sprint(invoker.ID, "#", invoker.Repeat+1, replay.Within)
}

// runID is the same in every process.
func (f *flow) runID() string { return ulid(f.fn.Slug + f.prefix) }

func (f *flow) label() string {
	if f.prefix == "" {
		return ""
	}
	return f.fn.ID
}

// drive calls the function for as long as it has something new.
func (f *flow) drive() {
	for f.settle(); f.end == nil; f.settle() {
		switch held := f.heldBack(); {
		case f.stale && f.script != nil:
			f.stale = false
			f.runStraight()
		case f.stale && (!held || f.interruptedBatch()):
			f.stale, f.toldOfHold = false, false
			f.discover()
		case len(f.retries) > 0:
			f.retryNext()
		case held && !f.toldOfHold:
			f.toldOfHold = true
			f.explainHold()
		default:
			return
		}
	}
}

// capped returns a time, or the end of the function's timeouts.finish if that is sooner.
func (f *flow) capped(due time.Time) time.Time {
	if deadline := endOf(f.fn.Timeouts.Finish, f.diary.Began); deadline.After(f.diary.Began) && deadline.Before(due) {
		return deadline
	}
	return due
}

func (f *flow) stir() {
	f.stale = true
	f.progress++
}

// returned ends the flow with what a response says that its function returned.
func (f *flow) returned(r *request, value json.RawMessage) {
	f.emit(tracer.Event{Kind: tracer.Return, Run: r.Number, Value: tracer.Preview(value)})
	if i := slices.IndexFunc(r.calls, func(c *call) bool { return !c.Finished() }); i >= 0 && !r.planning && f.script == nil {
		r.WarnUnawaited(&r.calls[i].Call, "Await it, or it may never run.")
	}
	f.finish(ending{value: value}, "returned")
}

// threw tries the function again, or else ends the flow.
func (f *flow) threw(r *request, thrown *failure) {
	e := tracer.Event{Kind: tracer.Return, Run: r.Number, State: tracer.StateError, Text: thrown.Message}
	e.File, e.Line = f.host.Locate(thrown.Stack)
	attempt := f.failuresAt(r.results)
	if backoff := r.response.backoff(attempt, f.now()); backoff != nil && attempt+1 < f.fn.attempts() {
		e.Code = tracer.CodeRetried
		f.emit(e)
		f.diary.Failures, f.diary.Results = attempt+1, r.results
		f.writeDiary()
		f.sleepUntil(f.now().Add(*backoff))
		f.stir()
		return
	}
	f.emit(e)
	f.handleFailure(thrown)
	f.finish(ending{failure: thrown}, "returned")
}

// failuresAt counts the function's own failures, which begin again with each new result.
func (f *flow) failuresAt(results int) int {
	if results != f.diary.Results {
		return 0
	}
	return f.diary.Failures
}

func (f *flow) finish(end ending, how string) {
	f.end, f.diary.Ended = &end, how
	f.writeDiary()
	f.progress++
}

// handleFailure begins the function's onFailure, unless it has none or an earlier process did.
func (f *flow) handleFailure(thrown *failure) {
	handler, has := f.function(f.fn.Slug + "-failure")
	invoker := f.keyOf("onFailure")
	if !has || handler.Exported || readDiary(f.config.Memo, prefixOf(invoker)).Handles != nil {
		return
	}
	failed := event{Name: failedEvent, Data: encode(map[string]json.RawMessage{
		"error": thrown.whole, "result": thrown.whole, "event": encode(f.event), "events": encode([]event{f.event}),
		"function_id": encode(f.fn.Slug), "run_id": encode(f.runID()), "_inngest": json.RawMessage(`{"status":"Failed"}`),
	})}
	h := f.open(handler, invoker, prefixOf(invoker), failed)
	h.diary.Handles = &start{handler.Slug, invoker, failed}
	h.writeDiary()
}

// reopenOthers takes up each onFailure and invoked function that an earlier process left unfinished.
func (s *Server) reopenOthers() {
	for _, key := range sortedKeys(s.config.Memo) {
		prefix, isDiary := strings.CutPrefix(key.ID, diaryID)
		if !isDiary {
			continue
		}
		d := readDiary(s.config.Memo, prefix)
		if began := cmp.Or(d.Handles, d.Invoked); began != nil && d.Ended == "" {
			if fn, has := s.function(began.Function); has {
				s.open(fn, began.Invoker, prefix, began.Event)
			}
		}
	}
}

func sortedKeys(memo Memo) []replay.Key {
	return slices.SortedFunc(maps.Keys(maps.Collect(memo.All())), func(a, b replay.Key) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), a.Repeat-b.Repeat)
	})
}
