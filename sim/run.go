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
	Recovers  bool             // record the engine's own recover, when a panic or a Goexit leaves the workflow
	Brief     bool             // don't track goroutines or promises, and don't force a collection
	Holders   bool             // after the forced collection, record what holds each remaining promise

	// Effects, if set, receives a version of [Effect] that needs no Context, for code that
	// intercepts the workflow's requests. Call it on the goroutine that made the request.
	Effects func(effect func(name, key string))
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
	d, err := newDriver(workflow, opts)
	if err != nil {
		return err
	}
	defer d.watch.close()
	if opts.Effects != nil {
		opts.Effects(d.effect)
	}
	for number := 0; ; number++ {
		ctx := d.enter(number)
		finished := ctx.interrupt.drive()
		end := ctx.close()

		switch {
		case end.fatal != nil:
			return end.fatal
		case finished:
			d.watch.finish(ctx)
			return end.err
		case end.waiting != nil:
			return end.waiting
		case opts.Once && !end.panicToRaise:
			return ErrUnfinished
		}
	}
}

// A driver holds the state that lasts from one run to the next.
type driver struct {
	Options
	workflow     func(*Context) error
	newInterrupt func(*Context) interrupter
	census       *census.Census
	watch        *watch

	mu        *census.Lock // guards what follows, and every Context and interrupter
	engine    *replay.Engine
	panics    map[Key]*stepPanic
	executing int // how many steps are running
}

func newDriver(workflow func(*Context) error, opts Options) (*driver, error) {
	opts.Interrupt = cmp.Or(opts.Interrupt, Park)
	if opts.Clock == nil {
		opts.Clock = wallClock{}
	}
	d := &driver{Options: opts, workflow: workflow, newInterrupt: interrupters[opts.Interrupt], panics: map[Key]*stepPanic{}}
	if d.newInterrupt == nil {
		return nil, fmt.Errorf("sim: unknown interrupt %q", opts.Interrupt)
	}
	config := replay.Config{Memo: opts.Memo, Now: opts.Clock.Now, Inbox: opts.Inbox, World: opts.World, Fault: opts.Fault}
	if opts.Recorder != nil {
		config.Observe = opts.Recorder.Emit
	}
	d.census = census.New(opts.leakRecorder(), census.FileOf(workflow))
	d.mu, d.engine, d.watch = d.census.NewLock(), replay.New(config), newWatch(d)
	return d, nil
}
