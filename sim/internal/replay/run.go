package replay

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"reentry/tracer"
)

// A Run is one entry into a workflow.
type Run struct {
	*Engine
	Number int

	asked     map[string]int // how many times this run has used each ID
	taken     map[string]int // how many signals of each name the workflow has been given
	cancelled bool           // the workflow has received the cancellation
	advanced  bool           // the next run will get further
	waiting   *WaitingError  // the wait that ends first
}

// A Call is one use of a step, a sleep or a wait. The host sets the first group
// of fields, except Key.Repeat.
type Call struct {
	Key             Key
	Retry           Retry
	Wait            *Wait // nil for a step with a function
	Type            Type  // nil if it takes any value
	Line, Goroutine int
	File            string // the file that Line is in, unless it is the program's own
	Unordered       bool   // real time decided when it was made, so other runs may make it in another order

	Run    int
	Record Record // the memo's record for this call

	saved       bool // the memo has a record
	cancellable bool
}

// A Type checks that a value from outside can be a call's result.
type Type interface{ Fits(json.RawMessage) error }

// Finished reports whether the call has its result or its failure.
func (c *Call) Finished() bool { return c.saved && c.Record.Until.IsZero() }

func (c *Call) typeError(value json.RawMessage) error {
	if c.Type == nil || value == nil {
		return nil
	}
	return c.Type.Fits(value)
}

// Event returns an event about the call.
func (c *Call) Event(kind tracer.Kind) tracer.Event {
	return tracer.Event{Kind: kind, Run: c.Run, Step: c.Key.ID, Repeat: c.Key.Repeat, Line: c.Line, File: c.File, Goroutine: c.Goroutine}
}

// Enter begins a run.
func (e *Engine) Enter(number int) *Run {
	return &Run{Engine: e, Number: number, asked: make(map[string]int, e.ids+1), taken: map[string]int{}}
}

// Close ends the run. It frees the run's keys, since a run that is parked is kept forever.
func (r *Run) Close() { r.ids, r.asked = max(r.ids, len(r.asked)), nil }

// Ask gives each call its key, and looks it up. Several calls are a race. It
// returns the index of the one that finished first, or -1 if none has.
func (r *Run) Ask(calls ...*Call) (first int) {
	for _, c := range calls {
		c.Key.Repeat = r.asked[c.Key.ID]
		r.asked[c.Key.ID] = c.Key.Repeat + 1
		r.Recall(c)
	}
	first = r.First(calls...)
	if r.config.Observe != nil {
		for _, c := range calls {
			r.observe(c.lookedUp())
		}
	}
	return first
}

// Recall looks up a call that has its key, without recording an event. It is for a host
// that follows a call while no run is asking for it.
func (r *Run) Recall(c *Call) {
	c.Run = r.Number
	c.Record, c.saved = r.config.Memo.Load(c.Key)
	r.note(c.Record)
	// A cancellation ends every call that was open when it arrived, or else the next new one.
	c.cancellable = !r.config.World.Cancelled.IsZero() && (c.saved && !c.Record.AfterCancel || !c.saved && !r.cancelled)
	if c.Wait != nil {
		r.open(c)
	}
}

func (c *Call) lookedUp() tracer.Event {
	event := c.Event(tracer.MemoMiss)
	if c.Finished() {
		event.Kind = tracer.MemoHit
	}
	if c.Wait != nil && c.Record.Failed && !c.Record.Cancelled {
		event.Code = tracer.CodeTimeout
	}
	if c.Unordered {
		event.State = tracer.StateUnordered
	}
	return event
}

// First returns the index of the call that finished first, or -1. If that is a
// wait which has only just ended, it is saved. A wait that loses is left open,
// so that it takes no signal away from a later one.
func (r *Run) First(calls ...*Call) (first int) {
	if len(calls) == 1 && calls[0].Finished() { // the common case during a replay
		return 0
	}
	first = -1
	var earliest Record
	for i, c := range calls {
		end, ended := c.Record, c.Finished()
		if !ended && c.Wait != nil {
			end, ended = r.endOf(c)
		}
		if ended && (first < 0 || Compare(end, earliest) < 0) {
			first, earliest = i, end
		}
	}
	if first >= 0 && !calls[first].Finished() && !r.wake(calls[first], earliest) {
		return -1
	}
	return first
}

// Take notes that the workflow is receiving a finished call's result. Each run
// counts its signals this way, so a crash can't lose one or deliver it twice.
func (r *Run) Take(c *Call) {
	if sleep := r.settings.Sleep; sleep != nil && c.Record.At.After(r.config.Now()) {
		sleep(c.Record.At.Sub(r.config.Now()))
	}
	r.cancelled = r.cancelled || c.Record.Cancelled
	if c.Wait == nil || c.Wait.Event == "" || c.Record.Failed {
		return
	}
	if _, given := r.config.World.Given(c.Key); !given {
		r.taken[c.Wait.Event] = max(r.taken[c.Wait.Event], c.Wait.signal+1)
	}
}

// Begin starts a call that has not finished. It reports whether the step's
// function should be called, and after what delay.
func (r *Run) Begin(c *Call) (backoff time.Duration, execute bool) {
	value, given := r.config.World.Given(c.Key)
	scripted, isScripted := r.scripted(c)
	switch {
	case r.err != nil:
	case isScripted && (c.Wait != nil || scripted.Cancelled || given):
		r.finish(c, scripted, "")
	case isScripted:
		return max(scripted.At.Sub(r.config.Now()), 0), true
	case c.cancellable:
		r.finish(c, cancellation, tracer.CodeCancelled)
	case given && c.typeError(value) != nil:
		r.err = fmt.Errorf("the result given for step %q does not fit its type, and was not saved: %w", c.Key.ID, c.typeError(value))
	case given:
		r.finish(c, Record{Value: value}, tracer.CodeGiven)
	case c.Wait != nil:
		r.beginWait(c)
	case c.saved: // an earlier process was killed between its attempts
		return max(c.Record.Until.Sub(r.config.Now()), 0), true
	default:
		return 0, true
	}
	return 0, false
}

// finish saves the result or the failure of a call that has just ended. If a script has the call,
// its record is saved instead, and an event says if the call's own was different.
func (r *Run) finish(c *Call, own Record, code tracer.Code) {
	record, isScripted := r.scripted(c)
	if !isScripted {
		record = own
		record.At, record.Order = r.next()
	} else if own.Failed != record.Failed || !own.Failed && !bytes.Equal(own.Value, record.Value) {
		r.observe(c.ResultEvent(tracer.Overruled, own))
	}
	r.advanced = true
	r.saveResult(c, record, code)
}

// saveResult saves a result, and records the event only if that worked.
func (r *Run) saveResult(c *Call, record Record, code tracer.Code) bool {
	if !r.save(c, record) {
		return false
	}
	r.note(record)
	event := c.ResultEvent(tracer.MemoSave, record)
	event.Code = code
	r.observe(event)
	return true
}

// ResultEvent returns an event about the call that has the record's result or failure.
func (c *Call) ResultEvent(kind tracer.Kind, record Record) tracer.Event {
	event := c.Event(kind)
	if event.Value = tracer.Preview(record.Value); record.Failed {
		event.State, event.Text, event.Value = tracer.StateError, record.Error, ""
	}
	return event
}

// saveUnfinished saves the time at which an unfinished call will continue.
func (r *Run) saveUnfinished(c *Call, until time.Time, attempts int) bool {
	return r.save(c, Record{Until: until, Attempts: attempts, AfterCancel: !r.config.World.Cancelled.IsZero()})
}

// Waiting returns the wait that blocks the workflow, or nil if another run
// could get further than this one did.
func (r *Run) Waiting() *WaitingError {
	if r.advanced || r.waiting == nil || !r.waiting.Until.After(r.config.Now()) {
		return nil
	}
	return r.waiting
}

// Advanced reports whether a step was attempted or given its result in this run.
func (r *Run) Advanced() bool { return r.advanced }

// CaughtUp notes that the workflow has received every finished result, as happens
// when nothing interrupts it. Another run would then get no further.
func (r *Run) CaughtUp() { r.advanced = false }
