// Package js runs JavaScript and TypeScript on goja, and records the same
// events as package sim does for Go.
//
// A file that defines or exports workflow, and does not call it itself, is driven
// as a workflow. Any other file is a script, and runs once as it would in Node.
// Nothing here limits time or memory: run untrusted or unfinished code in a
// process of its own.
package js

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"reentry/sim"
	"reentry/sim/internal/trial"
	"reentry/tracer"
)

// The interrupts, under the names of their Go twins.
const (
	park    = "park"    // the step's promise never settles
	throw   = "panic"   // the step runs, is saved, and throws
	channel = "channel" // a generator is not asked again
	none    = "none"    // it is not interrupted: what a replay is compared with
)

// ballast is never touched, so it takes no memory. It makes the collector wait
// for about as much garbage: a short program is then collected only when it
// asks, and a long replay is not collected thousands of times.
const ballast = 32 << 20

// Options say what [Run] runs, and how.
type Options struct {
	File      string              // the name that messages and stacks use
	Source    string              // TypeScript if File ends in .ts, .mts or .cts
	Path      string              // where the file is, for its imports; empty if nowhere
	Interrupt string              // one of [Interrupts]; empty for the first. A script ignores it
	Memo      sim.Memo            // nil for an empty one
	Recorder  *tracer.Recorder    // nil to record nothing, printed lines included
	Once      bool                // make one run, with its new steps, and collect no garbage
	Fault     func(sim.Key) error // if set, an error from it fails the step in place of its function

	Seed uint64 // decides the workflow on which a file that defines engine is tried

	Clock    sim.Clock    // for sleeps, waits and backoffs; nil for real time
	Inbox    []sim.Signal // the outside events that were sent, the oldest first
	World    sim.World
	Holders  bool              // after the forced collection, record what holds each promise that is left
	Lines    bool              // record each statement of the file, with its variables, which that keeps alive
	Stacks   bool              // give events their frames, and record each catch and finally
	Stop     <-chan struct{}   // once closed, the program ends as [tracer.Stopped], with the line that it was at
	Now      func() time.Time  // what Date reads; nil for real time
	Random   func() float64    // what Math.random and crypto draw on; nil for any
	Brief    bool              // it is one job of many: follow no promise, and compile the program only once
	Offline  bool              // there is a fetch, which sends nothing and gives an empty success
	Returned func(tracer.JSON) // if set, it is given the whole of what the workflow returns, unless that is undefined
}

func (opts Options) inspects() bool { return opts.Lines || opts.Stacks }

// Inspect compiles the program of opts and runs nothing. It returns the
// interrupts that a workflow can run under, the default first, or nil for a
// script. Its error is a [*SyntaxError].
func Inspect(opts Options) (interrupts []string, err error) {
	prog, err := compile(opts)
	if err != nil {
		return nil, err
	}
	return prog.interrupts, nil
}

// Check returns the error of [Inspect] for a file with no imports.
func Check(file, source string) error {
	_, err := Inspect(Options{File: file, Source: source})
	return err
}

// Interrupts returns those of [Inspect] for JavaScript with no imports.
func Interrupts(source string) []string {
	interrupts, _ := Inspect(Options{Source: source})
	return interrupts
}

// Run runs a workflow or a script to its end. The error is the cause of any
// outcome but [tracer.Completed], and a [*sim.WaitingError] if that is
// [tracer.Waiting]. With Options.Once, a workflow that needs
// another run gives an empty outcome and no error.
func Run(opts Options) (tracer.Outcome, error) {
	prog, err := compileOnce(opts)
	if err != nil {
		return tracer.Crashed, err
	}
	if opts.Now == nil {
		opts.Now = time.Now
	}
	h := newHost(prog, opts)
	if !opts.Brief {
		h.ballast = make([]byte, ballast)
	}
	if prog.interrupts == nil {
		return h.enter(h.runScript)
	}
	opts.Interrupt = cmp.Or(opts.Interrupt, prog.interrupts[0])
	if opts.Interrupt != none && !slices.Contains(prog.interrupts, opts.Interrupt) {
		return tracer.Crashed, fmt.Errorf("%s runs under %s, not %q",
			prog.file, strings.Join(prog.interrupts, " or "), opts.Interrupt)
	}
	opts.Clock = cmp.Or[sim.Clock](opts.Clock, realClock{})
	d := newDriver(h, opts)
	if opts.Interrupt == trial.Yours {
		return d.tryEngine()
	}
	outcome, err := d.enter(d.drive)
	if d.collects() && outcome != tracer.Crashed {
		h.ballast = nil // or the dump of the heap would have it
		d.collect()
		d.tellHolders()
	}
	d.stopTimers() // only now, since a timer holds what its callback does
	return outcome, err
}

// collects reports whether promises are watched, and a collection forced at the end.
func (d *driver) collects() bool {
	return d.recorder != nil && !d.opts.Once && !d.opts.Brief
}

type realClock struct{}

func (realClock) Now() time.Time        { return time.Now() }
func (realClock) Sleep(d time.Duration) { time.Sleep(d) }
