package sim

// yielding makes the run an iterator: the workflow hands over each new step, and
// waits to be asked for the next. It interrupts by doing nothing.
type yielding struct {
	blocking
	yield chan handover
}

// A handover is one new step, or those of a [Select].
type handover struct {
	steps  []*task
	resume chan struct{}
}

func newYielding(ctx *Context) interrupter { return &yielding{blocking{ctx}, make(chan handover)} }

func (y *yielding) stop(steps []*task, held promises) {
	resume := make(chan struct{})
	y.ctx.driver.watch.blocked(steps)
	y.yield <- handover{steps, resume}
	held.await(resume)
}

// drive takes a step, and never asks again. It passes over a wait, since another
// branch may have work to do meanwhile.
func (y *yielding) drive() (finished bool) {
	for next := range y.handovers {
		y.ctx.execute(next.steps)
		y.ctx.driver.watch.interrupted(next.steps)
		if anyWork(next.steps) {
			return false
		}
	}
	return y.returned()
}

// handovers yields what the run hands over, until it has no more to give.
func (y *yielding) handovers(yield func(handover) bool) {
	for more := true; ; {
		var next handover
		if more {
			select {
			case next = <-y.yield:
			case <-y.ctx.rootEnded:
			}
		}
		y.ctx.settle(func() bool { return anyWork(next.steps) })
		if next.steps == nil {
			select {
			case next = <-y.yield: // from another branch
			default:
				return
			}
		}
		if !yield(next) {
			return
		}
		select {
		case <-next.resume:
		default:
			more = false // the rest of the run may be waiting for this goroutine, so no more need come
		}
	}
}

func (y *yielding) returned() bool {
	y.ctx.lock()
	defer y.ctx.unlock()
	return y.ctx.returned
}

// resuming has a driver that does ask again, so that nothing is replayed.
type resuming struct{ yielding }

func newResuming(ctx *Context) interrupter {
	return &resuming{yielding{blocking{ctx}, make(chan handover)}}
}

func (r *resuming) drive() (finished bool) {
	for next := range r.handovers {
		r.ctx.execute(next.steps)
		if !anyWork(next.steps) || r.failed() {
			r.ctx.driver.watch.interrupted(next.steps)
			continue
		}
		r.ctx.driver.watch.resumed(next.steps)
		close(next.resume)
	}
	return r.returned()
}

func (r *resuming) failed() bool {
	r.ctx.lock()
	defer r.ctx.unlock()
	return r.ctx.fatal() != nil
}
