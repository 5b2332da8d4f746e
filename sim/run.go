package sim

import (
	"cmp"
	"fmt"

	"reentry/sim/internal/observe/census"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// Options configure [Run]. The zero Options use [Park], a new memo and the real
// clock, and record nothing.
type Options struct {
	Interrupt Interrupt        // how to stop a run at a new step
	Memo      Memo             // where results are saved
	Recorder  *tracer.Recorder // receives the trace
	Clock     Clock            // for sleeps, waits and retries
	Inbox     []Signal         // every outside event so far, oldest first, including those already taken
	Once      bool             // make one run and save its new steps, as one serverless call does
	Fault     func(Key) error  // if it returns an error, that attempt fails without calling the step
	World     World            // the input, the cancellation and the ledger of effects
}

// Run enters workflow again and again until it returns, and returns its error.
//
// It may instead return a [*WaitingError] or, with Options.Once,
// [ErrUnfinished]; call it again with the same memo to continue. If the workflow
// panics, Run returns a [*PanicError]. If the workflow blocks forever outside a
// step, so does Run.
//
// With a Recorder and without Once, Run forces a garbage collection after the
// workflow returns, and counts the goroutines that are left.
func Run(workflow func(*Context) error, opts Options) error {
	d := newDriver(workflow, opts)
	if interrupters[d.Interrupt] == nil {
		return fmt.Errorf("sim: unknown interrupt %q", d.Interrupt)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.watch.close()
	for number := 0; ; number++ {
		ctx := d.enter(number)
		finished := ctx.interrupt.drive()
		ctx.close()

		switch waiting, err := ctx.run.Waiting(), ctx.err; {
		case ctx.fatal() != nil:
			return ctx.fatal()
		case finished:
			d.watch.finish(ctx)
			return err
		case waiting != nil:
			return waiting
		case opts.Once && !ctx.hasPanicToRaise():
			return ErrUnfinished
		}
	}
}

// A driver holds the state that lasts from one run to the next.
type driver struct {
	Options
	workflow func(*Context) error
	census   *census.Census
	watch    *watch

	// mu guards what follows, and every Context and interrupter. The driver's goroutine holds it
	// except while it waits. Another goroutine takes it when it enters the engine.
	mu        *census.Lock
	engine    *replay.Engine
	panics    map[Key]*stepPanic
	executing int // how many steps are running
}

func newDriver(workflow func(*Context) error, opts Options) *driver {
	opts.Interrupt = cmp.Or(opts.Interrupt, Park)
	opts.Clock = cmp.Or[Clock](opts.Clock, wallClock{})
	d := &driver{Options: opts, workflow: workflow, panics: map[Key]*stepPanic{}}
	config := replay.Config{Memo: opts.Memo, Now: opts.Clock.Now, Inbox: opts.Inbox, World: opts.World, Fault: opts.Fault}
	if opts.Recorder != nil {
		config.Observe = opts.Recorder.Emit
	}
	d.engine, d.watch = replay.New(config), newWatch(d)
	d.census = census.New(d.watch.leakRecorder, census.FileOf(workflow))
	d.mu = d.census.NewLock()
	if share := d.watch.Share; share != nil {
		share(func(act func(*replay.Engine, *replay.Call)) { d.withEngine(d.census.Run(), act) })
	}
	return d
}
