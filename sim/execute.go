package sim

import (
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// execute runs the steps at the same time, and returns when each is saved. For a
// wait, only its end time is saved.
func (ctx *Context) execute(steps []*task) {
	for _, together := range replay.InTurn(ctx.run, steps, func(step *task) Key { return step.Key }) {
		var running sync.WaitGroup
		for _, step := range together {
			if backoff, due := ctx.begin(step); due {
				running.Add(1)
				ctx.driver.census.GoStep(step.Key, func(goroutine int) {
					defer running.Done()
					ctx.perform(step, goroutine, backoff)
				})
			}
		}
		running.Wait()
	}
}

func (ctx *Context) begin(step *task) (backoff time.Duration, due bool) {
	ctx.lock()
	defer ctx.unlock()
	if backoff, due = ctx.run.Begin(&step.Call); due {
		ctx.driver.executing++
	}
	return backoff, due
}

// perform calls the step's function until it succeeds or has no attempts left.
func (ctx *Context) perform(step *task, goroutine int, backoff time.Duration) {
	caller := step.Goroutine
	step.Goroutine = goroutine
	defer func() {
		value := recover()
		ctx.lock()
		defer ctx.unlock()
		step.Goroutine = caller
		if ctx.driver.executing--; !step.Finished() && ctx.run.Err() == nil {
			ctx.keepPanic(step, value)
		}
	}()
	if backoff > 0 {
		ctx.driver.Clock.Sleep(backoff)
	}
	for {
		var value json.RawMessage
		err := ctx.attempt(step)
		if err == nil {
			value, err = step.work.do(ctx.driver.watch, step)
		}
		backoff, again := ctx.attempted(step, value, err)
		if !again {
			return
		}
		ctx.driver.Clock.Sleep(backoff)
	}
}

func (ctx *Context) attempt(step *task) error {
	ctx.lock()
	defer ctx.unlock()
	return ctx.run.Attempt(&step.Call)
}

func (ctx *Context) attempted(step *task, value json.RawMessage, err error) (backoff time.Duration, again bool) {
	ctx.lock()
	defer ctx.unlock()
	ctx.driver.watch.executed[step.Key] = err
	return ctx.run.Attempted(&step.Call, value, err)
}

// A stepPanic is kept in place of a result, for as long as the process lasts.
type stepPanic struct {
	*PanicError
	happenedIn, raisedIn int // runs
}

func (ctx *Context) keepPanic(step *task, value any) {
	if value == nil {
		value = fmt.Errorf("the goroutine of step %q exited without returning", step.Key.ID)
	}
	crash := &PanicError{Value: value, Stack: tracer.Self().Stack}
	ctx.driver.panics[step.Key] = &stepPanic{crash, ctx.run.Number, tracer.NoRun}
}

// panicOf needs driver.mu.
func (ctx *Context) panicOf(steps []*task) *stepPanic {
	for _, step := range steps {
		if p := ctx.driver.panics[step.Key]; p != nil {
			return p
		}
	}
	return nil
}

// raisePanicOf panics as a step's function did, if one did.
func (ctx *Context) raisePanicOf(steps []*task) {
	ctx.lock()
	defer ctx.unlock()
	if p := ctx.panicOf(steps); p != nil {
		p.raisedIn = ctx.run.Number
		panic(p.Value)
	}
}
