package sim

import (
	"encoding/json"
	"fmt"

	"reentry/tracer"
)

// Step returns what fn returned when it was executed, in this run or an earlier
// one. If it never was, Step does not return: the run is interrupted, and a
// later one gets the result.
//
// A step is known by its ID and by how often that ID has come up in the run, so
// a loop may use one ID. The result always goes through JSON, so that every run
// sees the same value.
//
// If fn returns an error, or a result that JSON cannot encode, the failure is
// saved, and every run gets it as a [*StepError]. If fn panics nothing is
// saved, and Step panics with the same value. A step inside a step, or in a
// defer while an interrupt unwinds the run, is refused with an error.
//
// fn is called on a goroutine of its own.
func Step[T any](ctx *Context, id string, fn func() (T, error), opts ...StepOption) (T, error) {
	c, err := ctx.admit(id)
	if err != nil {
		var zero T
		return zero, err
	}
	record, hit := ctx.lookUp(&c)
	if !hit {
		record = ctx.miss(&task{call: c, work: encoded(ctx.driver, c, fn), retry: retryOf(opts)})
	}
	return decode[T](id, record)
}

// A call is one use of [Step], [Sleep] or [Wait].
type call struct {
	key             Key
	run             int
	line, goroutine int
	promise         *promise // made by lookUp
}

func (c *call) event(kind tracer.Kind) tracer.Event {
	return tracer.Event{Kind: kind, Run: c.run, Step: c.key.ID, Repeat: c.key.Repeat, Line: c.line, Goroutine: c.goroutine}
}

// admit gives a call its key, unless it may not be made.
func (ctx *Context) admit(id string) (call, error) {
	d := ctx.driver
	c := call{key: Key{ID: id}, run: ctx.run}
	if d.Recorder != nil {
		c.line, c.goroutine = d.census.Caller(ctx.root)
	}
	if ctx.wary.Load() || d.executing.Load() > 0 {
		if err := ctx.vet(c); err != nil {
			return c, err
		}
	}
	d.mu.Lock()
	if ctx.closed {
		d.mu.Unlock()
		d.interrupt.abandon()
	}
	c.key.Repeat = ctx.asked[id]
	ctx.asked[id] = c.key.Repeat + 1
	d.mu.Unlock()
	return c, nil
}

// lookUp asks the memo, and makes the call's promise.
func (ctx *Context) lookUp(c *call) (Record, bool) {
	d := ctx.driver
	d.mu.Lock()
	defer d.mu.Unlock()
	record, saved := d.Memo.Load(c.key)
	hit := saved && record.Until.IsZero()
	if d.Recorder != nil || !hit {
		c.promise = newPromise(d.Recorder, c)
		kind := tracer.MemoMiss
		if hit {
			kind = tracer.MemoHit
		}
		d.Recorder.Emit(c.event(kind))
	}
	return record, hit
}

// miss hands a new step to the interrupt, which as a rule does not return.
func (ctx *Context) miss(step *task) (record Record) {
	d := ctx.driver
	promise := step.promise
	step.promise = nil // the driver keeps the step, and must not keep its promise alive
	if _, step.goroutine = d.census.Caller(ctx.root); step.goroutine != ctx.root {
		d.census.Adopt(ctx.run)
	}

	ctx.raisePanicOf(step)
	d.interrupt.stop(ctx, step, promise)
	ctx.raisePanicOf(step)

	ctx.update(func() { record, _ = d.Memo.Load(step.key) })
	return record
}

// raisePanicOf panics as the step's function did, if it did.
func (ctx *Context) raisePanicOf(step *task) {
	var crash *PanicError
	ctx.update(func() {
		if crash = ctx.driver.panics[step.key]; crash != nil {
			ctx.raised, ctx.owesPanic = crash, false
		}
	})
	if crash != nil {
		panic(crash.Value)
	}
}

// encoded turns a step's function into one that gives JSON.
func encoded[T any](d *driver, c call, fn func() (T, error)) func() (json.RawMessage, error) {
	c.promise = nil
	return func() (json.RawMessage, error) {
		result, err := fn()
		if err != nil {
			return nil, err
		}
		value, err := json.Marshal(result)
		if err != nil {
			return nil, Permanent(fmt.Errorf("the result of step %q cannot be saved: %w", c.key.ID, err))
		}
		if d.Recorder != nil {
			if loss := lossOf(result, value); loss != "" {
				d.warnLossy(c, loss)
			}
		}
		return value, nil
	}
}

func decode[T any](id string, record Record) (T, error) {
	var result, zero T
	if record.Failed {
		return zero, &StepError{Step: id, Message: record.Error}
	}
	if err := json.Unmarshal(record.Value, &result); err != nil {
		return zero, fmt.Errorf("the saved result of step %q does not fit its type: %w", id, err)
	}
	return result, nil
}
