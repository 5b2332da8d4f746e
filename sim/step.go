package sim

import (
	"encoding/json"
	"fmt"
	"time"

	"reentry/sim/internal/observe/shape"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// Step returns the result of fn, which this run or an earlier one executed. If
// fn hasn't been executed yet, Step doesn't return: the run is interrupted, and
// a later run gets the result.
//
// A step is identified by its ID and by how many times the run has used that ID,
// so a loop can reuse one. The result always goes through JSON, so that every
// run sees the same value.
//
// If fn returns an error, or a result that JSON can't encode, the failure is
// saved, and every run gets it as a [*StepError]. If fn panics, nothing is
// saved, and Step panics with the same value. A step inside another step, or in
// a defer while an interrupt unwinds the run, is refused with an error.
//
// fn runs on its own goroutine.
func Step[T any](ctx *Context, id string, fn func() (T, error), opts ...StepOption) (T, error) {
	step := newStep(id, fn, opts)
	defer step.recycle()
	if _, err := ctx.await(step); err != nil {
		var zero T
		return zero, err
	}
	return resultOf[T](ctx, step)
}

// await returns the index of the step that finished first. A [Select] passes several.
func (ctx *Context) await(steps ...*task) (first int, err error) {
	if err := ctx.admit(steps); err != nil {
		return -1, err
	}
	first, held := ctx.lookUp(steps)
	if first >= 0 {
		return first, nil // the memo has the result
	}
	ctx.interrupt.stop(steps, held) // usually never returns
	return ctx.resume(steps)
}

// lookUp asks the memo, and makes a promise for each step. It returns -1 if none has finished.
func (ctx *Context) lookUp(steps []*task) (first int, held promises) {
	ctx.lockOrAbandon(steps)
	defer ctx.unlock()
	first = ctx.take(steps, ctx.run.Ask(callsOf(steps)...))
	held = ctx.driver.watch.promisesFor(steps)
	if first < 0 {
		steps[0].missed = true
		ctx.driver.watch.missed(ctx, steps)
		ctx.raisePanicOf(steps)
	}
	return first, held
}

// resume looks the steps up again, in the rare case that stop returns.
func (ctx *Context) resume(steps []*task) (first int, err error) {
	ctx.lock()
	defer ctx.unlock()
	ctx.raisePanicOf(steps)
	return ctx.take(steps, ctx.run.First(callsOf(steps)...)), ctx.run.Err()
}

func (ctx *Context) take(steps []*task, first int) int {
	if first >= 0 {
		ctx.run.Take(&steps[first].Call)
	}
	return first
}

// resultOf decodes the result or the failure of a finished step.
func resultOf[T any](ctx *Context, step *task) (T, error) {
	var result, zero T
	switch id, record := step.Key.ID, step.Record; {
	case record.Cancelled:
		return zero, fmt.Errorf("at %q: %w", id, ErrCancelled)
	case record.Failed && step.Wait != nil:
		return zero, fmt.Errorf("waiting for %q: %w", id, ErrTimeout)
	case record.Failed:
		return zero, ctx.driver.watch.stepError(step)
	}
	if w := ctx.driver.watch; w.needsShapeCheck(step) {
		w.warn(&step.Call, tracer.CodeChangedShape, shape.Change[T](step.Key.ID, step.Record.Value))
	}
	if err := json.Unmarshal(step.Record.Value, &result); err != nil {
		return zero, fmt.Errorf("the saved result of step %q does not fit its type: %w", step.Key.ID, err)
	}
	return result, nil
}

// A StepOption changes how a [Step] is executed.
type StepOption struct{ retry replay.Retry }

// Retry lets a step make up to that many attempts. It waits for backoff after the
// first failure, and doubles the wait after each later one, up to a day.
// The memo counts the attempts, so a crash doesn't reset the count.
func Retry(attempts int, backoff time.Duration) StepOption {
	return StepOption{replay.Retry{Attempts: attempts, Backoff: backoff}}
}

// Permanent marks err as one that a retry won't fix. It returns nil for nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return replay.Permanent{Err: err}
}
