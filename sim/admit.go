package sim

import (
	"fmt"

	"reentry/sim/internal/observe/census"
	"reentry/tracer"
)

// admit refuses a step that is called inside another step, or by a defer while
// an interrupt unwinds the run.
func (ctx *Context) admit(steps []*task) error {
	d, step := ctx.driver, steps[0]
	d.watch.locate(ctx, steps)
	ctx.lock()
	defer ctx.unlock()
	if (d.executing > 0 || ctx.closed) && d.census.StepOf(tracer.Self()) != nil {
		return d.engine.RefuseNested(&step.Call)
	}
	if len(ctx.unwound) == 0 {
		return nil
	}
	goroutine := tracer.Self().ID
	if ctx.unwound[goroutine] != nil && census.Unwinding() {
		return ctx.run.RefuseLate(&step.Call, "a defer")
	}
	if !ctx.closed {
		ctx.warnIfSwallowed(goroutine)
	}
	if g, ok := ctx.interrupt.(*guarded); ok {
		g.guard(step)
	}
	return nil
}

// warnIfSwallowed warns if an interrupt should have stopped a goroutine that is still running.
func (ctx *Context) warnIfSwallowed(goroutine int) {
	if step := ctx.unwound[goroutine]; step != nil {
		ctx.run.Warn(&step.Call, tracer.CodeSwallowed, fmt.Sprintf("The workflow continued after its interrupt at step %q, "+
			"because a recover caught it. Panic again with any value that is not your own.", step.Key.ID))
	} else if step := ctx.unwoundBranch(); step != nil && goroutine == ctx.root {
		ctx.run.Warn(&step.Call, tracer.CodeSwallowed, fmt.Sprintf("The workflow continued without the result of step %q, "+
			"because the interrupt ended only that step's goroutine. Use the park interrupt for parallel steps.", step.Key.ID))
	}
}

// unwoundBranch returns a step that unwound a goroutine other than the root, or nil.
// It picks the lowest ID, so that a warning is the same every time.
func (ctx *Context) unwoundBranch() (first *task) {
	for goroutine, step := range ctx.unwound {
		if goroutine != ctx.root && (first == nil || step.Key.ID < first.Key.ID) {
			first = step
		}
	}
	return first
}
