package sim

import (
	"cmp"
	"fmt"

	"reentry/sim/internal/observe/census"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// Options say how to [Run] a workflow. The zero Options park, with a new memo
// and the real clock, and record nothing.
type Options struct {
	Interrupt Interrupt
	Memo      Memo
	Recorder  *tracer.Recorder
	Clock     Clock
	Inbox     []Signal        // every outside event so far, oldest first, taken or not
	Once      bool            // make one run and save its new steps, as one serverless call does
	Fault     func(Key) error // if it gives an error, that attempt fails without calling the step
	World     World
	Recovers  bool // record the recover that a panic or a Goexit comes to when it has left the workflow
	Brief     bool // follow no goroutine or promise, and force no collection
	Holders   bool // after the forced collection, record what holds each promise that is left

	// Effects, if set, is handed an [Effect] that needs no Context, for code that
	// sees the workflow's requests. It is to be called on the goroutine that made one.
	Effects func(effect func(name, key string))
}

// Run enters workflow again and again until it returns, and returns its error.
//
// It may instead return a [*WaitingError] or, with Options.Once,
// [ErrUnfinished]; call it again with the same memo to go on. A workflow that
// panics gives a [*PanicError]. One that blocks for ever outside a step blocks
// Run, as it would any caller.
//
// With a Recorder, and without Once, a workflow's return is followed by a
// forced collection and a count of the goroutines that it left.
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

// A driver is what lasts from one run to the next.
type driver struct {
	Options
	workflow     func(*Context) error
	newInterrupt func(*Context) interrupter
	census       *census.Census
	watch        *watch

	mu        *census.Lock // guards what follows, and every Context and interrupter
	engine    *replay.Engine
	panics    map[Key]*stepPanic
	executing int // how many steps are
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
