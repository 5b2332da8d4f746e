package lab

import (
	"math/rand/v2"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"reentry/sim"
	"reentry/sim/host/goja"
	"reentry/sim/host/node"
	"reentry/sim/internal/child"
	"reentry/sim/internal/wire"
	"reentry/sim/js"
	"reentry/sim/js/bundle"
	"reentry/tracer"
)

// A Registry holds the programs that are compiled in, by [Program.Builtin].
type Registry struct {
	Workflows map[string]func(*sim.Context) error
	Mains     map[string]func()
	Lines     *Registry // the same programs, as [ObservedByLine] gives them
}

// Serve returns at once, unless this process is a lab's child. Then it runs the
// program that the host asks for, and exits. Call it first in main.
func Serve(r Registry) {
	job := child.Job()
	if job == nil {
		return
	}
	if job.Warms {
		node.Warm(js.Options{File: job.File, Source: job.Source, Path: job.Path})
		job = child.Await()
	}
	allowDeadlocks()
	if job.Lines && r.Lines != nil {
		r = *r.Lines
	}
	program := child.Program{Workflow: r.Workflows[job.Builtin], Main: r.Mains[job.Builtin]}
	program.Other = func(opts sim.Options) (tracer.Outcome, error) {
		if job.Builtin != "" {
			panic(job.Builtin + " is not compiled into this program")
		}
		job := child.Job()
		var random func() float64
		if r := job.Simulation; r != nil {
			random = rand.New(rand.NewPCG(r.Seed[0], r.Seed[1])).Float64
		}
		options := js.Options{
			Options: opts, Bundler: bundle.ForGoja, Random: random, Offline: job.Simulation != nil && job.Simulation.Offline,
			File: job.File, Source: job.Source, Path: job.Path, Seed: job.Seed,
			Now: dateClock(opts.Clock, job), Returned: child.Returned,
			Lines: job.Lines, Stacks: job.Stacks, Stop: quitAsked(),
		}
		if job.Runtime == Node {
			return runInNode(options, job)
		}
		return goja.Run(options)
	}
	child.Serve(program)
}

// quitAsked is closed when the host asks for stacks. Go's would not say where JavaScript is.
var quitAsked = sync.OnceValue(func() <-chan struct{} {
	const patience = time.Second // a built-in cannot be interrupted, and may be what fills the memory
	signals, asked := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, syscall.SIGQUIT)
	go func() {
		<-signals
		close(asked)
		time.Sleep(patience)
		os.Exit(2)
	}()
	return asked
})

// dateClock is as far ahead of real time as the engine's clock was moved. It ticks
// even if that one stands still at epoch, for a program may time itself.
func dateClock(engine sim.Clock, job *wire.Job) func() time.Time {
	epoch := job.Epoch
	if job.Simulation != nil {
		return child.Now
	}
	if epoch.IsZero() {
		return engine.Now
	}
	return func() time.Time { return time.Now().Add(engine.Now().Sub(epoch)) }
}
