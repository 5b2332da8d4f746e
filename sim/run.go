package sim

import (
	"fmt"
	"sync"
	"sync/atomic"

	"reentry/sim/internal/census"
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
	for run := 0; ; run++ {
		ctx := d.enter(run)
		d.interrupt.await(ctx)
		end := ctx.close()

		switch {
		case end.fatal != nil:
			return end.fatal
		case end.returned && !end.cutShort:
			if !opts.Once {
				d.census.Finish()
			}
			return end.err
		case !end.advanced && end.waiting != nil && end.waiting.Until.After(d.Clock.Now()):
			return end.waiting
		case opts.Once && !end.owesPanic:
			return ErrUnfinished
		}
	}
}

// A driver is what lasts from one run to the next.
type driver struct {
	Options
	workflow  func(*Context) error
	interrupt interrupter
	census    *census.Census
	executing atomic.Int32 // how many steps are

	mu       sync.Mutex // guards the memo, what follows, and every Context
	panics   map[Key]*PanicError
	warned   map[warning]bool
	lastSize int // how many IDs the last run used
}

func newDriver(workflow func(*Context) error, opts Options) (*driver, error) {
	if opts.Interrupt == "" {
		opts.Interrupt = Park
	}
	if opts.Memo == nil {
		opts.Memo = MapMemo{}
	}
	if opts.Clock == nil {
		opts.Clock = wallClock{}
	}
	interrupt, known := opts.Interrupt.interrupter()
	if !known {
		return nil, fmt.Errorf("sim: unknown interrupt %q", opts.Interrupt)
	}
	d := &driver{
		Options: opts, workflow: workflow, interrupt: interrupt,
		census: census.New(opts.Recorder, census.FileOf(workflow)),
		panics: map[Key]*PanicError{}, warned: map[warning]bool{},
	}
	if memo, ok := opts.Memo.(MapMemo); ok {
		d.lastSize = len(memo)
	}
	return d, nil
}
