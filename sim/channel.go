package sim

// yielding turns the run into an iterator. The workflow sends each new step to
// the driver, and waits to be resumed. To interrupt it, the driver never resumes it.
type yielding struct {
	blocking
	yield chan *handover
}

// A handover is a new step, or the cases of a [Select], on its way to the driver.
type handover struct {
	steps  []*task
	resume chan struct{} // closing it lets the workflow continue
}

func (y *yielding) stop(steps []*task, held promises) {
	resume := make(chan struct{})
	y.ctx.driver.watch.blocked(steps)
	y.yield <- &handover{steps, resume}
	held.await(resume)
}

// drive executes one step. If it receives a sleep or a wait instead, it looks for a step in the other branches.
func (y *yielding) drive() (finished bool) {
	for next := y.receive(); next != nil; next = y.poll() {
		y.ctx.execute(next.steps)
		y.ctx.driver.watch.interrupted(next.steps)
		if anyWork(next.steps) {
			return false
		}
	}
	return y.ctx.returned
}

// receive waits for a handover. It returns nil if the run ends without one.
func (y *yielding) receive() *handover {
	y.ctx.unlock()
	select {
	case next := <-y.yield:
		y.ctx.lock()
		y.ctx.settle(func() bool { return anyWork(next.steps) })
		return next
	case <-y.ctx.rootEnded:
		y.ctx.lock()
		return y.poll()
	}
}

// poll waits until every branch has blocked. It then returns a handover if one is ready, or nil.
func (y *yielding) poll() *handover {
	y.ctx.settle(func() bool { return false })
	select {
	case next := <-y.yield:
		return next
	default:
		return nil
	}
}

// resuming is [yielding] with a driver that does resume the workflow, so nothing is replayed.
type resuming struct{ yielding }

func (r *resuming) drive() (finished bool) {
	receive := r.receive
	for next := receive(); next != nil; next = receive() {
		r.ctx.execute(next.steps)
		if anyWork(next.steps) && r.ctx.fatal() == nil {
			r.ctx.driver.watch.resumed(next.steps)
			close(next.resume)
		} else {
			r.ctx.driver.watch.interrupted(next.steps)
			receive = r.poll // the other branches may be waiting for this one, so don't wait for them
		}
	}
	return r.ctx.returned
}
