package sim

import (
	"fmt"
	"runtime"

	"reentry/sim/internal/observe/census"
	"reentry/tracer"
)

// unwinding is what the interrupts that empty a goroutine's stack have in common.
// The step is executed first, and the workflow's defers run afterwards.
type unwinding struct {
	ctx       *Context
	unwound   map[int]*task // by goroutine, the step that interrupted it
	executing int           // goroutines between a new step and its interrupt
}

func newUnwinding(ctx *Context) unwinding { return unwinding{ctx: ctx, unwound: map[int]*task{}} }

// execute executes and saves the steps, and reports whether their goroutine is
// to be unwound. If a step's function panicked, that panic does the unwinding.
func (u *unwinding) execute(steps []*task) (unwind bool) {
	ctx := u.ctx
	ctx.lock()
	if ctx.closed {
		ctx.unlock()
		u.abandon()
	}
	u.executing++
	ctx.unlock()

	ctx.execute(steps)

	ctx.lock()
	defer ctx.unlock()
	if u.executing--; ctx.panicOf(steps) != nil {
		return false
	}
	u.unwound[steps[0].Goroutine] = steps[0]
	ctx.driver.watch.interrupted(steps)
	return true
}

// drive waits for the root goroutine to end. If only a branch was interrupted,
// the root may wait for it for ever, and is left doing so.
func (u *unwinding) drive() (finished bool) {
	ctx := u.ctx
	stopped := func() bool {
		return u.executing == 0 && (ctx.hasRootEnded() || u.unwoundBranch() != nil && !u.unwoundRoot())
	}
	for closed := false; !closed; {
		ctx.until(stopped)
		ctx.settle(func() bool { return !ctx.hasRootEnded() && ctx.run.Waiting() == nil })
		ctx.lock()
		closed = stopped() // or another branch has found a step meanwhile
		ctx.closed, finished = closed, ctx.returned && u.unwoundBranch() == nil
		ctx.unlock()
	}
	return finished
}

func (*unwinding) abandon() { runtime.Goexit() }

func (u *unwinding) unwoundRoot() bool { return u.unwound[u.ctx.root] != nil }

// unwoundBranch returns the step that interrupted a goroutine other than the root, or nil.
func (u *unwinding) unwoundBranch() (first *task) {
	for goroutine, step := range u.unwound {
		if goroutine != u.ctx.root && (first == nil || step.Key.ID < first.Key.ID) {
			first = step
		}
	}
	return first
}

func (u *unwinding) admit(step *task) error {
	if len(u.unwound) == 0 {
		return nil
	}
	goroutine := tracer.Self().ID
	if u.unwound[goroutine] != nil && census.Unwinding() {
		return u.ctx.run.RefuseLate(&step.Call, "a defer")
	}
	if !u.ctx.closed {
		u.warnIfSwallowed(goroutine)
	}
	return nil
}

func (u *unwinding) returning() { u.warnIfSwallowed(u.ctx.root) }

// warnIfSwallowed warns if a goroutine that is running should have been stopped.
func (u *unwinding) warnIfSwallowed(goroutine int) {
	if step := u.unwound[goroutine]; step != nil {
		u.ctx.run.WarnSwallowed(&step.Call, "a recover", "Panic again with any value that is not your own.")
	} else if goroutine == u.ctx.root && len(u.unwound) > 0 {
		step := u.unwoundBranch()
		u.ctx.run.Warn(&step.Call, tracer.CodeSwallowed, fmt.Sprintf("The workflow went on without the result of step %q, "+
			"whose interrupt ended only its own goroutine. Use the park interrupt for parallel steps.", step.Key.ID))
	}
}
