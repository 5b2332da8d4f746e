//go:build !js

package lab

import (
	"cmp"
	"encoding/json"
	"errors"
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
	"reentry/tracer"
)

// A Registry holds the programs that are compiled in, by [Program.Builtin].
type Registry struct {
	Programs map[string]any // the Workflow or Main function of each
	Lines    map[string]any // the same programs, instrumented to record each line
}

// Serve returns at once, unless this process is a session's child. In that case it
// runs the program that the parent asks for, and exits. Call it first in main.
func Serve(r Registry) {
	job := child.Job()
	if job == nil {
		return
	}
	if job.WarmUp {
		node.Warm(Program{File: job.File, Source: job.Source, Path: job.Path}.forJS())
		job = child.AwaitJob()
	}
	allowDeadlocks()
	if job.Lines && r.Lines != nil {
		r.Programs = r.Lines
	}
	workflow, _ := r.Programs[job.Builtin].(func(*sim.Context) error)
	main, _ := r.Programs[job.Builtin].(func())
	child.Serve(child.Program{Workflow: workflow, Main: main, JavaScript: runJavaScript})
}

func runJavaScript(link *child.Link) (tracer.Outcome, error) {
	job, options := link.Job(), optionsFor(link, quitSignal())
	if job.Builtin != "" {
		panic(job.Builtin + " is not compiled into this program")
	}
	if job.Runtime != Node {
		return goja.Run(options)
	}
	simulation := cmp.Or(job.Simulation, &wire.Simulation{})
	outcome, err := node.Run(node.Options{
		Options: options, Function: job.Function, Stays: simulation.Reuse, Scratch: simulation.Scratch,
		Mocks: simulation.Mocks, SearchesMocks: simulation.Searches,
		Started: func(version string, pid int) { link.Send(tracer.Event{Kind: wire.Node, Value: version, Count: pid}) },
	})
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		choices, _ := json.Marshal(refusal.Choices) // strings always encode
		link.Send(tracer.Event{Kind: wire.Refused, Text: refusal.Text, Value: string(choices)})
	}
	return outcome, err
}

// quitSignal is closed on SIGQUIT. By default Go would print its own stacks, which don't show the JavaScript line.
var quitSignal = sync.OnceValue(func() <-chan struct{} {
	const grace = time.Second // a built-in function can't be interrupted, and may be filling the memory
	signals, quit := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, syscall.SIGQUIT)
	go func() {
		<-signals
		close(quit)
		time.Sleep(grace)
		os.Exit(2)
	}()
	return quit
})
