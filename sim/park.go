package sim

// stopByParking leaves the step for the driver, and waits on a promise that
// nobody can resolve. No code of the workflow runs after this, not even a defer.
func stopByParking(ctx *Context, step *task, p *promise) {
	ctx.leave(step)
	p.await(make(chan struct{}))
}

// stopBySelect parks without the promise. The collector then frees the promise,
// and the goroutine stays all the same.
func stopBySelect(ctx *Context, step *task, _ *promise) {
	ctx.leave(step)
	select {}
}

func (ctx *Context) leave(step *task) {
	ctx.update(func() {
		ctx.found = append(ctx.found, step)
		ctx.emitInterrupt(step)
	})
}

// awaitParked lets every branch of the run reach its step, and executes them all.
func awaitParked(ctx *Context) {
	ctx.until(func() bool { return ctx.rootEnded || len(ctx.found) > 0 })
	ctx.settle()

	var steps []*task
	ctx.update(func() {
		steps, ctx.found = ctx.found, nil
		ctx.closed, ctx.cutShort = true, anyWork(steps)
		if ctx.fatal != nil {
			steps = nil
		}
	})
	ctx.execute(steps...)
}
