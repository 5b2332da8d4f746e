package replay

import (
	"encoding/json"
	"errors"
	"time"

	"reentry/tracer"
)

// Retry says how often a step's function is tried. The zero Retry tries once.
type Retry struct {
	Attempts int           // in all
	Backoff  time.Duration // after the first failure; it doubles after each of the others, up to a day
}

func (r Retry) backoffAfter(attempt int) time.Duration {
	const most = 24 * time.Hour
	backoff := max(r.Backoff, 0)
	for ; attempt > 1 && 0 < backoff && backoff < most; attempt-- {
		backoff = min(2*backoff, most)
	}
	return backoff
}

// Permanent is a failure that another attempt won't fix.
type Permanent struct{ Err error }

func (p Permanent) Error() string { return p.Err.Error() }
func (p Permanent) Unwrap() error { return p.Err }

// Detailed is a failure with more than a message.
type Detailed struct {
	Err     error
	Detail  json.RawMessage // saved as the record's Value, if the failure is final
	Backoff time.Duration   // in place of the call's own
}

func (d Detailed) Error() string { return d.Err.Error() }
func (d Detailed) Unwrap() error { return d.Err }

// Attempt notes that the step's function is about to be called. If it returns an
// error, the attempt has failed with it, and the host must not call the function.
func (r *Run) Attempt(c *Call) error {
	r.advanced = true
	event := c.Event(tracer.StepRun)
	event.Count = c.Record.Attempts + 1
	r.observe(event)
	if r.config.Fault == nil {
		return nil
	}
	return r.config.Fault(c.Key)
}

// Attempted saves the outcome of an attempt. It reports whether to make another,
// and after what delay.
func (r *Run) Attempted(c *Call, value json.RawMessage, err error) (backoff time.Duration, again bool) {
	if err == nil {
		r.finish(c, Record{Value: value}, "")
		return 0, false
	}
	attempt := c.Record.Attempts + 1
	event := c.Event(tracer.StepFail)
	event.Count, event.Text = attempt, err.Error()
	detailed, isDetailed := errors.AsType[Detailed](err)
	if _, permanent := errors.AsType[Permanent](err); permanent || attempt >= c.Retry.Attempts {
		r.observe(event)
		r.finish(c, Record{Failed: true, Error: event.Text, Value: detailed.Detail}, "")
		return 0, false
	}
	if backoff = c.Retry.backoffAfter(attempt); isDetailed {
		backoff = detailed.Backoff
	}
	event.Value = backoff.String()
	r.observe(event)
	return backoff, r.saveUnfinished(c, r.config.Now().Add(backoff), attempt)
}
