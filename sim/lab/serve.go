package lab

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"reentry/sim"
	"reentry/sim/internal/child"
	"reentry/sim/js"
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
	allowDeadlocks()
	if job.Lines && r.Lines != nil {
		r = *r.Lines
	}
	program := child.Program{Workflow: r.Workflows[job.Builtin], Main: r.Mains[job.Builtin]}
	program.Other = func(opts sim.Options) (tracer.Outcome, error) {
		if job.Builtin != "" {
			panic(job.Builtin + " is not compiled into this program")
		}
		return js.Run(js.Options{
			File: job.File, Source: job.Source, Path: job.Path, Interrupt: job.Interrupt,
			Memo: opts.Memo, Recorder: opts.Recorder, Once: opts.Once, Fault: opts.Fault, Holders: opts.Holders,
			Clock: opts.Clock, Inbox: opts.Inbox, World: opts.World, Now: dateClock(opts.Clock, job.Epoch), Returned: child.Returned,
			Lines: job.Lines, Stacks: job.Stacks, Stop: quitAsked(),
		})
	}
	child.Serve(program)
}

// quitAsked is closed when the host asks for stacks. Go's would not say where JavaScript is.
func quitAsked() <-chan struct{} {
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
}

// dateClock is as far ahead of real time as the engine's clock was moved. It ticks
// even if that one stands still at epoch, for a program may time itself.
func dateClock(engine sim.Clock, epoch time.Time) func() time.Time {
	if epoch.IsZero() {
		return engine.Now
	}
	return func() time.Time { return time.Now().Add(engine.Now().Sub(epoch)) }
}
