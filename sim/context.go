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
	rootEnded chan struct{} // closed when it has left

	changed  sync.Cond // on driver.mu, which guards the rest
	returned bool
	err      error // what the workflow returned
	crash    error // what it panicked with
	closed   bool  // the driver has moved on, so a step that turns up now is for the next run to find
}

// An ending is what a run came to.
type ending struct {
	err          error
	fatal        error         // the workflow panicked, or the memo failed
	waiting      *WaitingError // another run would get no further than this wait
	panicToRaise bool          // a step panicked after its caller was stopped, so the next run is to panic for it
}

// enter begins a run, on a goroutine of its own.
func (d *driver) enter(number int) *Context {
	d.mu.Lock()
	defer d.mu.Unlock()
	ctx := &Context{driver: d, run: d.engine.Enter(number), rootEnded: make(chan struct{})}
	ctx.interrupt, ctx.changed.L = d.newInterrupt(ctx), d.mu

	d.census.GoRun(number, func(goroutine int) {
		ctx.root = goroutine
		d.watch.entered(number, goroutine)
		var err error
		returned := false
		defer func() { ctx.leave(returned, err, recover()) }()
		err = d.workflow(ctx)
		returned = true
	})
	return ctx
}

// leave records how the root goroutine left the workflow. It is called while the
// stack of a panic is still there to be read.
func (ctx *Context) leave(returned bool, err error, recovered any) {
	d := ctx.driver
	d.watch.stopTiming()
	ctx.lock()
	defer ctx.unlock()
	defer close(ctx.rootEnded)

	if !returned {
		d.watch.unwound(ctx, recovered)
	}
	_, isInterrupt := recovered.(interruption)
	switch {
	case ctx.closed:
	case returned:
		ctx.interrupt.returning()
		ctx.returned, ctx.err = true, err
		d.watch.returned(ctx, err)
	case recovered != nil && !isInterrupt:
		ctx.crashWith(recovered)
	case !ctx.interrupt.unwoundRoot():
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
func (ctx *Context) close() ending {
	ctx.lock()
	defer ctx.unlock()
	ctx.closed = true
	ctx.run.Close()
	end := ending{err: ctx.err, fatal: ctx.fatal(), waiting: ctx.run.Waiting()}
	for _, p := range ctx.driver.panics {
		end.panicToRaise = end.panicToRaise || p.happenedIn == ctx.run.Number && p.raisedIn == tracer.NoRun
	}
	return end
}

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

// unlock also wakes the driver, if it waits for the run to change.
func (ctx *Context) unlock() {
	ctx.changed.Broadcast()
	ctx.driver.mu.Unlock()
}

// until blocks until the condition holds. It sets no timer, so that the runtime
// still notices a workflow that can never go on.
func (ctx *Context) until(condition func() bool) {
	ctx.lock()
	defer ctx.unlock()
	for !condition() {
		ctx.changed.Wait()
	}
}

// settle waits until none of the run's goroutines is about to find a step. One
// that sleeps is left to the next run, if there is work in hand to cause one.
func (ctx *Context) settle(workInHand func() bool) {
	ctx.driver.census.Settle(ctx.run.Number, func() (lastRun bool) {
		ctx.lock()
		defer ctx.unlock()
		return !ctx.run.Advanced() && !workInHand()
	})
}
