package sim

// resuming is [yielding] with a driver that does resume the workflow, so nothing is replayed.
type resuming struct{ yielding }

func newResuming(ctx *Context) interrupter {
	return &resuming{yielding{blocking{ctx}, make(chan *handover)}}
}

func (r *resuming) drive() (finished bool) {
	receive := r.receive
	for next := receive(); next != nil; next = receive() {
		r.ctx.execute(next.steps)
		if anyWork(next.steps) && !r.ctx.hasFailed() {
			r.ctx.driver.watch.resumed(next.steps)
			close(next.resume)
		} else {
			r.ctx.driver.watch.interrupted(next.steps)
			receive = r.poll // the other branches may be waiting for this one, so don't wait for them
		}
	}
	return r.ctx.hasReturned()
}
