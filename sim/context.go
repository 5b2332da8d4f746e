package sim

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A Context is one run of a workflow. Every goroutine of the run may use it.
type Context struct {
	driver    *driver
	run       *replay.Run
	interrupt interrupter
	root      int           // the goroutine that entered the workflow
	rootEnded chan struct{} // closed when that goroutine has left the workflow

	changed  sync.Cond // uses driver.mu, which also guards the fields below
	returned bool
	err      error         // what the workflow returned
	crash    error         // what it panicked with
	closed   bool          // the run is over, so any further step is left to the next run
	unwound  map[int]*task // the step at which an interrupt unwound each goroutine
}

// enter begins a run, on a goroutine of its own.
func (d *driver) enter(number int) *Context {
	ctx := &Context{driver: d, run: d.engine.Enter(number), rootEnded: make(chan struct{}), unwound: map[int]*task{}}
	ctx.interrupt, ctx.changed.L = interrupters[d.Interrupt](ctx), d.mu

	d.census.GoRun(number, func(goroutine int) {
		d.watch.entered(ctx, goroutine)
		var err error
		returned := false
		defer func() { ctx.leave(returned, err, recover()) }()
		err = d.workflow(ctx)
		returned = true
	})
	return ctx
}

// leave records how the root goroutine left the workflow. It runs in a defer,
// while the stack of a panic can still be read.
func (ctx *Context) leave(returned bool, err error, recovered any) {
	d := ctx.driver
	ctx.lock()
	defer ctx.unlock()
	defer close(ctx.rootEnded)

	d.watch.stopTiming()
	if !returned {
		d.watch.unwound(ctx, recovered)
	}
	_, isInterrupt := recovered.(interruption)
	switch {
	case ctx.closed:
	case returned:
		ctx.warnIfSwallowed(ctx.root)
		ctx.returned, ctx.err = true, err
		d.watch.returned(ctx, err)
	case recovered != nil && !isInterrupt:
		ctx.crashWith(recovered)
	case ctx.unwound[ctx.root] == nil:
		ctx.crashWith(errors.New("the workflow's goroutine exited without returning"))
	}
}

func (ctx *Context) crashWith(value any) {
	crash := &PanicError{Value: value, Stack: tracer.Self().Stack}
	for _, p := range ctx.driver.panics {
		if p.raisedIn == ctx.run.Number && fmt.Sprint(p.Value) == fmt.Sprint(value) {
			crash = p.PanicError // its stack shows where in the step it happened
		}
	}
	ctx.crash = crash
	ctx.driver.watch.crashed(ctx, crash)
}

// close ends the run.
func (ctx *Context) close() {
	ctx.closed = true
	ctx.run.Close()
}

// fatal returns an error if the workflow panicked, or the memo failed.
func (ctx *Context) fatal() error { return cmp.Or(ctx.crash, ctx.run.Err()) }

func (ctx *Context) hasRootEnded() bool {
	select {
	case <-ctx.rootEnded:
		return true
	default:
		return false
	}
}

func (ctx *Context) lock() { ctx.driver.mu.Lock() }

// lockOrAbandon takes the lock for a goroutine that is at a step. If the run is
// already over, it stops the goroutine instead.
func (ctx *Context) lockOrAbandon(steps []*task) {
	ctx.lock()
	if ctx.closed {
		ctx.driver.watch.late = steps[0].Call
		ctx.unlock()
		ctx.interrupt.abandon()
	}
}

// unlock also wakes the driver, if it is waiting for the run to change.
func (ctx *Context) unlock() {
	ctx.changed.Broadcast()
	ctx.driver.mu.Unlock()
}

// unlocked releases the lock for as long as wait runs.
func (ctx *Context) unlocked(wait func()) {
	ctx.unlock()
	defer ctx.lock()
	wait()
}

// until blocks until the condition holds. It sets no timer, so that the runtime
// still notices a deadlock.
func (ctx *Context) until(condition func() bool) {
	for !condition() {
		ctx.changed.Wait()
	}
}

// settle waits until none of the run's goroutines is about to reach a step. It waits for
// a sleeping goroutine only if this may be the last run, since no later run would find its step.
func (ctx *Context) settle(foundWork func() bool) {
	ctx.unlock()
	defer ctx.lock()
	ctx.driver.census.Settle(ctx.run.Number, func() (lastRun bool) {
		ctx.lock()
		defer ctx.unlock()
		return !ctx.run.Advanced() && !foundWork()
	})
}
