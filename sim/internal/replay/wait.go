package replay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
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
	if r.settings.Script != nil {
		c.Wait.until = r.config.Now().Add(math.MaxInt64)
	}
}

// skipBadSignals refuses signals that don't fit the wait's type. Once saved, one
// would make every later run fail.
func (r *Run) skipBadSignals(c *Call) {
	for ; c.Type != nil && c.Wait.Matched == nil; c.Wait.signal++ {
		signal, i, _ := r.signalFor(c.Wait) // if there is none, its nil value fits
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

// endOf reports whether a wait is over, and returns the record that it would be saved with.
func (r *Run) endOf(c *Call) (end Record, ended bool) {
	w, cancelledAt := c.Wait, r.config.World.Cancelled
	signal, _, sent := r.signalFor(w)
	sent = sent && !signal.At.After(w.until)
	switch {
	case c.cancellable && (!c.saved || cancelledAt.Before(w.until) && (!sent || cancelledAt.Before(signal.At))):
		end = cancellation
		end.At = cancelledAt
	case sent:
		end = Record{Value: signal.Value, At: signal.At}
	case r.config.Now().Before(w.until):
		return Record{}, false
	case w.Event != "":
		end = Record{Failed: true, Error: ErrTimeout.Error(), At: w.until}
	default:
		end = Record{At: w.until}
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

// signalFor returns the signal that is next for a wait, and its index in the inbox.
func (r *Run) signalFor(w *Wait) (_ Signal, index int, sent bool) {
	if w.Matched != nil {
		return *w.Matched, 0, true
	}
	skip := w.signal
	for i, signal := range r.config.Inbox {
		if w.Event != "" && signal.Name == w.Event {
			if skip--; skip < 0 {
				return signal, i, true
			}
		}
	}
	return Signal{}, 0, false
}

// wake saves the end of a wait, and reports whether that worked.
func (r *Run) wake(c *Call, end Record) bool {
	woke, code := c.waitEvent(tracer.Woke), tracer.Code("")
	if end.Cancelled {
		woke.State, code = tracer.StateCancelled, tracer.CodeCancelled
	} else if end.Failed {
		woke.State = tracer.StateTimeout
	}
	r.observe(woke)
	return r.saveResult(c, end, code)
}

// waitEvent returns an event that says what the call waits for.
func (c *Call) waitEvent(kind tracer.Kind) tracer.Event {
	event := c.Event(kind)
	if event.State = tracer.StateSleep; c.Wait.Event != "" {
		event.State = tracer.StateEvent
	}
	if c.Wait.Event != c.Key.ID {
		event.Code = tracer.Code(c.Wait.Event)
	}
	return event
}

// beginWait saves when the wait ends, unless an earlier run did.
func (r *Run) beginWait(c *Call) {
	w := c.Wait
	if !c.saved && !r.saveUnfinished(c, w.until, 0) {
		return
	}
	if r.waiting == nil || w.until.Before(r.waiting.Until) {
		r.waiting = &WaitingError{Step: cmp.Or(w.Event, c.Key.ID), Event: w.Event != "", Until: w.until}
	}
	event := c.waitEvent(tracer.Wait)
	left := w.until.Sub(r.config.Now())
	if left > time.Minute {
		left = left.Round(time.Second)
	}
	event.Text, event.Value = w.until.UTC().Format(time.RFC3339), left.Round(time.Millisecond).String()
	r.observe(event)
}
