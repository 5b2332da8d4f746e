package sim

import (
	"encoding/json"
	"fmt"
	"time"

	"reentry/tracer"
)

// A Clock tells the time for [Sleep] and [Wait], and passes it between retries.
type Clock interface {
	Now() time.Time
	Sleep(time.Duration)
}

type wallClock struct{}

func (wallClock) Now() time.Time        { return time.Now() }
func (wallClock) Sleep(d time.Duration) { time.Sleep(d) }

// Sleep is a step that ends d after it was first reached. Only that time is
// kept: [Run] returns a [*WaitingError], and the process is free to exit.
func Sleep(ctx *Context, id string, d time.Duration) error {
	_, err := ctx.awaitTime(id, &wait{length: d})
	return err
}

// Wait is a step, with the event's name for its ID, that gives the value of the
// next [Signal] of that name, even one sent before it was reached. If none is
// sent within timeout it gives [ErrTimeout]. It waits as [Sleep] does.
func Wait[T any](ctx *Context, event string, timeout time.Duration) (T, error) {
	var zero T
	record, err := ctx.awaitTime(event, &wait{length: timeout, forEvent: true})
	if err != nil {
		return zero, err
	}
	if record.Failed {
		return zero, fmt.Errorf("waiting for %q: %w", event, ErrTimeout)
	}
	ctx.update(func() { ctx.taken[event]++ })
	return decode[T](event, record)
}

type wait struct {
	length   time.Duration
	forEvent bool
	until    time.Time
}

func (ctx *Context) awaitTime(id string, w *wait) (Record, error) {
	c, err := ctx.admit(id)
	if err != nil {
		return Record{}, err
	}
	ctx.update(func() { ctx.wake(c, w) })
	record, hit := ctx.lookUp(&c)
	if !hit {
		record = ctx.miss(&task{call: c, wait: w})
	}
	return record, nil
}

// wake saves the result of a wait that is over. It needs driver.mu.
func (ctx *Context) wake(c call, w *wait) {
	d := ctx.driver
	now := d.Clock.Now()
	record, begun := d.Memo.Load(c.key)
	if begun && record.Until.IsZero() {
		return
	}
	if w.until = record.Until; !begun {
		w.until = now.Add(max(w.length, 0))
	}
	woke := c.event(tracer.Woke)
	signal, sent := ctx.nextSignal(c.key.ID)
	switch {
	case w.forEvent && sent && !signal.At.After(w.until):
		woke.State, record = "event", Record{Value: signal.Value}
	case now.Before(w.until):
		return
	case w.forEvent:
		woke.State, record = "timeout", Record{Failed: true, Error: ErrTimeout.Error()}
	default:
		woke.State, record = "sleep", Record{}
	}
	if !record.Failed && record.Value == nil {
		record.Value = json.RawMessage("null")
	}
	d.Recorder.Emit(woke)
	ctx.save(c, record)
}

// nextSignal passes over the signals that earlier waits took. Replay counts
// those afresh, so no crash can lose a signal or give it twice.
func (ctx *Context) nextSignal(name string) (Signal, bool) {
	skip := ctx.taken[name]
	for _, signal := range ctx.driver.Inbox {
		if signal.Name == name {
			if skip--; skip < 0 {
				return signal, true
			}
		}
	}
	return Signal{}, false
}

// beginWait saves when the wait ends, unless an earlier run did.
func (ctx *Context) beginWait(step *task) {
	d, w := ctx.driver, step.wait
	ctx.update(func() {
		if _, begun := d.Memo.Load(step.key); !begun {
			ctx.save(step.call, Record{Until: w.until})
		}
		if ctx.fatal != nil {
			return
		}
		if ctx.waiting == nil || w.until.Before(ctx.waiting.Until) {
			ctx.waiting = &WaitingError{Step: step.key.ID, Event: w.forEvent, Until: w.until}
		}
		left := w.until.Sub(d.Clock.Now())
		if left > time.Minute {
			left = left.Round(time.Second)
		}
		event := step.event(tracer.Wait)
		event.State, event.Text, event.Value = "sleep", w.until.UTC().Format(time.RFC3339), left.Round(time.Millisecond).String()
		if w.forEvent {
			event.State = "event"
		}
		d.Recorder.Emit(event)
	})
}
