package sim

import "runtime"

// unwinding is the shared part of the interrupts that unwind a goroutine's stack.
// The goroutine executes its step first, and then the workflow's defers run.
type unwinding struct {
	ctx  *Context
	busy int // how many goroutines are executing a step
}

// execute executes and saves the steps, and reports whether to unwind the calling
// goroutine. If a step's function panicked, that panic unwinds it instead.
func (u *unwinding) execute(steps []*task) (unwind bool) {
	ctx := u.ctx
	ctx.lockOrAbandon(steps)
	defer ctx.unlock()
	u.busy++
	ctx.execute(steps)
	u.busy--
	if ctx.panicOf(steps) != nil {
		return false
	}
	ctx.unwound[steps[0].Goroutine] = steps[0]
	ctx.driver.watch.interrupted(steps)
	return true
}

// drive waits until the run is over.
func (u *unwinding) drive() (finished bool) {
	ctx := u.ctx
	for {
		ctx.until(u.isOver)
		ctx.settle(func() bool { return !ctx.hasRootEnded() && ctx.run.Waiting() == nil })
		if u.isOver() { // unless another branch has just found a step
			return ctx.returned && ctx.unwoundBranch() == nil
		}
	}
}

// isOver reports whether the root goroutine has ended. If only a branch was unwound,
// the root may wait for that branch forever, so the run counts as over too.
func (u *unwinding) isOver() bool {
	ctx := u.ctx
	onlyBranch := ctx.unwoundBranch() != nil && ctx.unwound[ctx.root] == nil
	return u.busy == 0 && (ctx.hasRootEnded() || onlyBranch)
}

func (*unwinding) abandon() { runtime.Goexit() }
