package sim

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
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
			if backoff, due := ctx.run.Begin(&step.Call); due {
				ctx.driver.executing++
				running.Add(1)
				ctx.driver.census.GoStep(step.Key, func(goroutine int) {
					defer running.Done()
					ctx.perform(step, goroutine, backoff)
				})
			}
		}
		ctx.unlocked(running.Wait)
	}
}

// perform makes attempts on the step's own goroutine, for as long as package replay asks for another.
func (ctx *Context) perform(step *task, goroutine int, backoff time.Duration) {
	ctx.lock()
	defer ctx.unlock()
	defer ctx.endStep(step, step.Goroutine)
	step.Goroutine = goroutine

	for again, sleeps := true, backoff > 0; again; sleeps = true {
		if sleeps {
			ctx.unlocked(func() { ctx.driver.Clock.Sleep(backoff) })
		}
		value, err := ctx.attempt(step)
		ctx.driver.watch.executed[step.Key] = err
		backoff, again = ctx.run.Attempted(&step.Call, value, err)
	}
}

func (ctx *Context) attempt(step *task) (json.RawMessage, error) {
	if err := ctx.run.Attempt(&step.Call); err != nil {
		return nil, err
	}
	ctx.unlock()
	defer ctx.lock()
	return step.work.do(ctx.driver.watch, step)
}

// A stepPanic is kept in place of a result, for as long as the process lasts.
type stepPanic struct {
	*PanicError
	happenedIn, raisedIn int // runs
}

// endStep is deferred, to keep the panic of a step's function for the step's caller.
func (ctx *Context) endStep(step *task, caller int) {
	value := recover()
	step.Goroutine = caller
	if ctx.driver.executing--; step.Finished() || ctx.run.Err() != nil {
		return
	}
	if value == nil {
		value = fmt.Errorf("the goroutine of step %q exited without returning", step.Key.ID)
	}
	crash := &PanicError{Value: value, Stack: tracer.Self().Stack}
	ctx.driver.panics[step.Key] = &stepPanic{crash, ctx.run.Number, tracer.NoRun}
}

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
	if p := ctx.panicOf(steps); p != nil {
		p.raisedIn = ctx.run.Number
		panic(p.Value)
	}
}

// hasPanicToRaise reports whether a step panicked after its caller was stopped. Only another run can raise that panic.
func (ctx *Context) hasPanicToRaise() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(ctx.driver.panics)), func(p *stepPanic) bool {
		return p.happenedIn == ctx.run.Number && p.raisedIn == tracer.NoRun
	})
}
