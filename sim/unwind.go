package sim

// executeBeforeUnwinding executes and saves a step, and notes that its goroutine
// is to be unwound. It reports false if the step's function panicked, since
// that panic does the unwinding.
func (ctx *Context) executeBeforeUnwinding(step *task) (unwind bool) {
	var late bool
	ctx.update(func() {
		if late = ctx.closed; !late {
			ctx.inFlight++
		}
	})
	if late {
		ctx.driver.interrupt.abandon()
	}
	ctx.execute(step)
	ctx.update(func() {
		ctx.inFlight--
		if unwind = ctx.driver.panics[step.key] == nil; unwind {
			ctx.unwound[step.goroutine] = step
			ctx.cutShort = ctx.cutShort || step.goroutine != ctx.root
			ctx.wary.Store(true)
			ctx.emitInterrupt(step)
		}
	})
	return unwind
}

// awaitUnwinding waits for the root goroutine to end. If only a branch was
// interrupted, the root may wait for it for ever, and is left doing so.
func awaitUnwinding(ctx *Context) {
	stopped := func() bool {
		onlyBranches := len(ctx.unwound) > 0 && ctx.unwound[ctx.root] == nil
		return ctx.inFlight == 0 && (ctx.rootEnded || onlyBranches)
	}
	for closed := false; !closed; {
		ctx.until(stopped)
		ctx.settle()
		ctx.update(func() {
			closed = stopped() // or another branch found a step meanwhile
			ctx.closed = closed
		})
	}
}
