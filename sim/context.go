package sim

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"reentry/tracer"
)

// A Context is one run of a workflow. Every goroutine of the run may use it.
type Context struct {
	driver *driver
	run    int
	root   int           // the goroutine that entered the workflow
	ended  chan struct{} // closed when the root is done
	yield  chan *task    // for the channel interrupt
	wary   atomic.Bool   // the run was interrupted or closed, so calls need a closer look

	// Guarded by driver.mu.
	changed   sync.Cond
	asked     map[string]int // how often each ID has come up
	taken     map[string]int // how many signals of each name were taken
	found     []*task        // new steps, for the park interrupt
	unwound   map[int]*task  // by goroutine, the step that interrupted it
	inFlight  int            // goroutines between a new step and its interrupt
	raised    *PanicError    // the last panic of a step that was raised in this run
	rootEnded bool
	closed    bool
	ending
}

// An ending is what a run came to.
type ending struct {
	returned  bool
	err       error         // what it returned
	fatal     error         // it panicked, or the memo failed
	cutShort  bool          // part of it was interrupted, so that a return does not count
	advanced  bool          // a step was executed
	owesPanic bool          // a step panicked, and only another run can raise that
	waiting   *WaitingError // the wait that ends first
}

// enter begins a run, on a goroutine of its own.
func (d *driver) enter(run int) *Context {
	d.mu.Lock()
	ctx := &Context{
		driver: d, run: run, ended: make(chan struct{}), yield: make(chan *task),
		asked: make(map[string]int, d.lastSize+1), taken: map[string]int{}, unwound: map[int]*task{},
	}
	ctx.changed.L = &d.mu
	d.mu.Unlock()

	d.census.GoRun(run, func(goroutine int) {
		ctx.root = goroutine
		d.Recorder.Emit(tracer.Event{Kind: tracer.Enter, Run: run, Goroutine: goroutine})
		var err error
		returned := false
		defer func() { ctx.end(returned, err, recover()) }()
		err = d.workflow(ctx)
		returned = true
	})
	return ctx
}

// end records how the root goroutine left the workflow. It is called while the
// stack of a panic is still there to be read.
func (ctx *Context) end(returned bool, err error, recovered any) {
	d := ctx.driver
	event := tracer.Event{Kind: tracer.Return, Run: ctx.run, Goroutine: ctx.root}
	if err != nil {
		event.State, event.Text = "error", fmt.Sprint(err) // Sprint survives a nil pointer in err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	_, isInterrupt := recovered.(interruption)
	switch {
	case ctx.closed: // the driver has moved on
	case returned:
		ctx.noteGoingOn(ctx.root)
		ctx.returned, ctx.err = true, err
		d.Recorder.Emit(event)
	case recovered != nil && !isInterrupt:
		ctx.crash(recovered)
	case ctx.unwound[ctx.root] == nil:
		ctx.crash(errors.New("the workflow's goroutine exited without returning"))
	}
	ctx.rootEnded = true
	close(ctx.ended)
	ctx.changed.Broadcast()
}

func (ctx *Context) crash(value any) {
	crash := ctx.raised // its stack shows where in the step it happened
	if crash == nil || fmt.Sprint(crash.Value) != fmt.Sprint(value) {
		crash = &PanicError{Value: value, Stack: tracer.Self().Stack}
	}
	ctx.fatal = crash
	ctx.driver.Recorder.Emit(tracer.Event{
		Kind: tracer.Crash, Run: ctx.run, Goroutine: ctx.root, Code: "panic", Text: crash.Error(),
		Stack: crash.Stack, Line: ctx.driver.census.PanicLine(crash.Stack),
	})
}

// update changes the run under its lock, and wakes whoever waits for a change.
func (ctx *Context) update(change func()) {
	ctx.driver.mu.Lock()
	defer ctx.driver.mu.Unlock()
	change()
	ctx.changed.Broadcast()
}

// until blocks until the condition holds. It sets no timer, so that the runtime
// still notices a workflow that can never go on.
func (ctx *Context) until(condition func() bool) {
	ctx.driver.mu.Lock()
	defer ctx.driver.mu.Unlock()
	for !condition() {
		ctx.changed.Wait()
	}
}

// settle waits until none of the run's goroutines is about to find a step. A
// sleeping one is left to the next run, unless there may be none.
func (ctx *Context) settle() {
	ctx.driver.census.Settle(ctx.run, func() (lastRun bool) {
		ctx.update(func() {
			stalled := ctx.rootEnded || ctx.waiting != nil || len(ctx.found) > 0
			lastRun = stalled && !ctx.advanced && !anyWork(ctx.found)
		})
		return lastRun
	})
}

// close ends the run. A goroutine of it that reaches a step later gets no
// further, and the next run finds that step.
func (ctx *Context) close() (end ending) {
	ctx.update(func() {
		ctx.closed, end = true, ctx.ending
		ctx.driver.lastSize = max(len(ctx.asked), ctx.driver.lastSize)
		ctx.asked = nil // a parked run keeps its Context for ever
		ctx.wary.Store(true)
	})
	return end
}
