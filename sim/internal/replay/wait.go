package replay

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"reentry/tracer"
)

// A Wait makes a call end by time or by a signal, instead of by a function.
type Wait struct {
	Length  time.Duration // from when it is first reached
	Event   string        // the name of the signals that end it sooner; empty for a sleep
	Matched *Signal       // the signal that ends it, if the host matches signals itself

	until  time.Time
	signal int // how many signals of that name had been taken when it was asked for
}

// The failures that the engine saves by itself.
var (
	ErrTimeout   = errors.New("timed out")
	ErrCancelled = errors.New("the workflow was cancelled")

	cancellation = Record{Failed: true, Error: ErrCancelled.Error(), Cancelled: true}
)

// open determines what can end a wait. Waits that are open together share a signal.
func (r *Run) open(c *Call) {
	c.Wait.signal, c.Wait.until = r.taken[c.Wait.Event], c.Record.Until
	r.skipBadSignals(c)
	if !c.saved {
		c.Wait.until = r.config.Now().Add(max(c.Wait.Length, 0))
	}
	if r.schedule.Script != nil {
		c.Wait.until = r.config.Now().Add(math.MaxInt64)
	}
}

// skipBadSignals refuses signals that don't fit the wait's type. Once saved, one
// would make every later run fail.
func (r *Run) skipBadSignals(c *Call) {
	for ; c.Type != nil; c.Wait.signal++ {
		i := r.inboxIndex(c.Wait)
		if i < 0 {
			return
		}
		signal := r.config.Inbox[i]
		err := c.typeError(signal.Value)
		if err == nil {
			return
		}
		if w := (warning{code: tracer.CodeRefusedEvent, line: i}); !r.warned[w] {
			r.warned[w] = true
			event := c.Event(tracer.Warning)
			event.Code, event.Count = tracer.CodeRefusedEvent, i+1
			event.Text = fmt.Sprintf("The event %q was sent with %.80s, which does not fit its type: %v. "+
				"It was refused, and the wait continues.", signal.Name, signal.Value, err)
			r.observe(event)
		}
	}
}

// An ending is the record that a wait would be saved with, and why.
type ending struct {
	Record
	reason tracer.State
}

// endOf reports whether a wait is over, and how it ended.
func (r *Run) endOf(c *Call) (end ending, ended bool) {
	w, cancelledAt := c.Wait, r.config.World.Cancelled
	signal, sent := r.signalFor(w)
	sent = sent && !signal.At.After(w.until)
	switch {
	case c.cancellable && (!c.saved || cancelledAt.Before(w.until) && (!sent || cancelledAt.Before(signal.At))):
		end = ending{cancellation, tracer.StateCancelled}
		end.At = cancelledAt
	case sent:
		end = ending{Record{Value: signal.Value, At: signal.At}, tracer.StateEvent}
	case r.config.Now().Before(w.until):
		return ending{}, false
	case w.Event != "":
		end = ending{Record{Failed: true, Error: ErrTimeout.Error(), At: w.until}, tracer.StateTimeout}
	default:
		end = ending{Record{At: w.until}, tracer.StateSleep}
	}
	if !end.Failed && end.Value == nil {
		end.Value = json.RawMessage("null")
	}
	now, order := r.next()
	if end.Order = order; !c.saved { // it cannot have ended before it was reached
		end.At = now
	}
	return end, true
}

func (r *Run) signalFor(w *Wait) (Signal, bool) {
	if w.Matched != nil {
		return *w.Matched, true
	}
	if i := r.inboxIndex(w); i >= 0 {
		return r.config.Inbox[i], true
	}
	return Signal{}, false
}

// inboxIndex finds the signal that is next for a wait, or returns -1.
func (r *Run) inboxIndex(w *Wait) int {
	skip := w.signal
	return slices.IndexFunc(r.config.Inbox, func(signal Signal) bool {
		if w.Event == "" || signal.Name != w.Event {
			return false
		}
		skip--
		return skip < 0
	})
}

// wake saves the end of a wait, and reports whether that worked.
func (r *Run) wake(c *Call, end ending) bool {
	woke, code := c.Event(tracer.Woke), tracer.Code("")
	if c.Wait.Event != c.Key.ID {
		woke.Code = tracer.Code(c.Wait.Event)
	}
	if woke.State = end.reason; end.Cancelled {
		code = tracer.CodeCancelled
	}
	r.observe(woke)
	return r.saveResult(c, end.Record, code)
}

// beginWait saves when the wait ends, unless an earlier run did.
func (r *Run) beginWait(c *Call) {
	w := c.Wait
	if !c.saved && !r.saveUnfinished(c, w.until, 0) {
		return
	}
	waiting, event := WaitingError{Step: c.Key.ID, Until: w.until}, c.Event(tracer.Wait)
	if event.State = tracer.StateSleep; w.Event != "" {
		waiting.Step, waiting.Event, event.State = w.Event, true, tracer.StateEvent
	}
	if waiting.Step != c.Key.ID {
		event.Code = tracer.Code(w.Event)
	}
	if r.waiting == nil || w.until.Before(r.waiting.Until) {
		r.waiting = &waiting
	}
	left := w.until.Sub(r.config.Now())
	if left > time.Minute {
		left = left.Round(time.Second)
	}
	event.Text, event.Value = w.until.UTC().Format(time.RFC3339), left.Round(time.Millisecond).String()
	r.observe(event)
}
