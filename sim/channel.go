package sim

import "reentry/tracer"

// stopByYielding hands the step to the driver, and waits to be asked for the next.
func stopByYielding(ctx *Context, step *task, p *promise) {
	step.resume = make(chan struct{})
	ctx.yield <- step
	p.await(step.resume)
}

// askOnce interrupts by doing nothing: it takes a step and never asks again.
func askOnce(ctx *Context) {
	for step := range ctx.steps {
		ctx.execute(step)
		ctx.emitInterrupt(step)
		if step.wait == nil {
			ctx.update(func() { ctx.cutShort = true })
			return
		}
	}
}

// askAgain resumes the same run after each step, so that nothing is replayed.
func askAgain(ctx *Context) {
	for step := range ctx.steps {
		ctx.execute(step)
		var resumable bool
		ctx.update(func() { resumable = step.wait == nil && ctx.fatal == nil })
		if !resumable {
			ctx.emitInterrupt(step)
			continue
		}
		ctx.driver.Recorder.Emit(step.event(tracer.Resume))
		close(step.resume)
	}
}

// steps is the run as an iterator over its new steps.
func (ctx *Context) steps(yield func(*task) bool) {
	for {
		var step *task
		var stalled bool // then no more need come
		ctx.update(func() { stalled = ctx.waiting != nil || ctx.fatal != nil })
		if !stalled {
			select {
			case step = <-ctx.yield:
			case <-ctx.ended:
			}
		}
		ctx.settle()
		if step == nil {
			select {
			case step = <-ctx.yield: // from another branch
			default:
				return
			}
		}
		if !yield(step) {
			return
		}
	}
}
