package sim

// parking stops a goroutine by making it wait for a promise that nobody can
// resolve. None of the workflow's code runs after that, not even a defer.
type parking struct {
	blocking
	found []*task
}

func (p *parking) stop(steps []*task, held promises) {
	p.leaveForDriver(steps)
	held.await(make(chan struct{}))
}

func (p *parking) leaveForDriver(steps []*task) {
	p.ctx.lock()
	defer p.ctx.unlock()
	p.found = append(p.found, steps...)
	p.ctx.driver.watch.blocked(steps)
	p.ctx.driver.watch.interrupted(steps)
}

// drive lets every branch of the run reach its step, and executes them all.
func (p *parking) drive() (finished bool) {
	ctx := p.ctx
	ctx.until(func() bool { return ctx.hasRootEnded() || len(p.found) > 0 })
	ctx.settle(func() bool { return anyWork(p.found) })

	steps := p.found
	p.found, ctx.closed = nil, true
	if ctx.crash == nil {
		ctx.execute(steps)
	}
	return ctx.returned && !anyWork(steps)
}

// selecting parks without the promise. The collector then frees the promise, and
// the goroutine still leaks.
type selecting struct{ parking }

func (s *selecting) stop(steps []*task, _ promises) {
	s.leaveForDriver(steps)
	select {}
}
