package sim

// stopByGuardedPanic panics as [stopByPanic] does. The guard is that this run
// can no longer be the last, and that [Context.guard] meets its later steps.
func stopByGuardedPanic(ctx *Context, step *task, _ *promise) {
	if ctx.executeBeforeUnwinding(step) {
		ctx.update(func() { ctx.cutShort = true })
		panic(interruption{step.key.ID})
	}
}

// guard panics again, in place of a step that follows a swallowed interrupt.
// The code between the two has run all the same.
func (ctx *Context) guard(refused call) {
	if ctx.driver.Interrupt == Guarded {
		ctx.emitInterrupt(&task{call: refused})
		panic(interruption{refused.key.ID})
	}
}
