package sim

import (
	"encoding/json"
	"fmt"
	"time"

	"reentry/sim/internal/replay"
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
	step := newStep(id, fn, opts)
	defer step.recycle()
	if _, err := ctx.await(step.alone[:]...); err != nil {
		var zero T
		return zero, err
	}
	return resultOf[T](ctx, step)
}

// await returns the index of the first of the steps to finish. If the memo has
// none of them, it hands them to the interrupt, which as a rule does not return.
func (ctx *Context) await(steps ...*task) (first int, err error) {
	ctx.driver.watch.locate(ctx, steps)
	if err := ctx.admit(steps[0]); err != nil {
		return -1, err
	}
	first, held := ctx.lookUp(steps)
	if first >= 0 {
		return first, nil
	}
	steps[0].missed = true
	ctx.driver.watch.missed(ctx, steps)
	ctx.raisePanicOf(steps)
	ctx.interrupt.stop(steps, held)
	ctx.raisePanicOf(steps)

	ctx.lock()
	defer ctx.unlock()
	return ctx.take(steps, ctx.run.First(callsOf(steps)...)), ctx.run.Err()
}

// admit refuses a step that may not be called from where it is.
func (ctx *Context) admit(step *task) error {
	d := ctx.driver
	ctx.lock()
	defer ctx.unlock()
	if (d.executing > 0 || ctx.closed) && d.census.StepOf(tracer.Self()) != nil {
		return d.engine.RefuseNested(&step.Call)
	}
	return ctx.interrupt.admit(step)
}

// lookUp asks the memo, and makes a promise for each step. It returns -1 if none has finished.
func (ctx *Context) lookUp(steps []*task) (first int, held promises) {
	ctx.lock()
	if ctx.closed {
		ctx.driver.watch.late = steps[0].Call
		ctx.unlock()
		ctx.interrupt.abandon()
	}
	defer ctx.unlock()
	first = ctx.run.Ask(callsOf(steps)...)
	return ctx.take(steps, first), ctx.driver.watch.promisesFor(steps)
}

func (ctx *Context) take(steps []*task, first int) int {
	if first >= 0 {
		ctx.run.Take(&steps[first].Call)
	}
	return first
}

// resultOf decodes what a finished step came to.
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
	checkShape[T](ctx.driver.watch, step)
	if err := json.Unmarshal(step.Record.Value, &result); err != nil {
		return zero, fmt.Errorf("the saved result of step %q does not fit its type: %w", step.Key.ID, err)
	}
	return result, nil
}

// A StepOption changes how a [Step] is executed.
type StepOption struct{ retry replay.Retry }

// Retry lets a step make that many attempts in all. It waits for backoff after
// the first failure, and twice as long after each of the others, up to a day.
// The memo counts the attempts, so a crash does not begin them afresh.
func Retry(attempts int, backoff time.Duration) StepOption {
	return StepOption{replay.Retry{Attempts: attempts, Backoff: backoff}}
}

// Permanent marks err as one that a retry would not mend. It returns nil for nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return replay.Permanent{Err: err}
}
