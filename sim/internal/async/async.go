// Package async schedules the steps of a JavaScript workflow, for goja and for Node.
//
// It owns the queues of steps, their attempts, the interrupts, and the warnings
// that they lead to. A [Host] only enters the workflow, lets it settle, calls a
// step's function, and reports what it sees. Nothing here is safe for concurrent use.
package async

import (
	"errors"

	"reentry/sim"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A Host is a JavaScript runtime. While one of its methods is running, it calls
// [Run.Ask], [Run.Attempted] and [Run.Return] as those things happen.
type Host interface {
	Enter(*Run) // calls the workflow, and runs its microtasks
	Leave()     // drops the run's promises
	Drain()     // runs whatever can run without waiting
	Turn() bool // waits for a task and runs it; false if the event loop is empty

	Observe() Observation
	AwaitLines(*Step) []int // where a step's function (or, for nil, the workflow) is suspended, the latest first
	EmitAt(Place, tracer.Event)

	Halt(Crash)      // ends the program
	Crashed() *Crash // nil until the program has ended
}

// A Handle is the host's side of one step.
type Handle interface {
	Attempt()                   // calls the step's function
	Settle()                    // settles its promise with the saved record, and runs the microtasks
	Throw()                     // rejects its promise with the interrupt
	EmitSuspended(tracer.Event) // records an event, with the functions that wait for the step
}

// A Step is one call of step.run, or of a sleep or a wait.
type Step struct {
	replay.Call
	Handle
	lookedUp bool
}

// Throws reports whether a finished step throws. A wait that times out does not.
func (s *Step) Throws() bool { return s.Record.Failed && (s.Wait == nil || s.Record.Cancelled) }

func (s *Step) place() Place { return Place{File: s.File, Line: s.Line} }

// A Result is what the workflow or a step's function returned or threw.
type Result struct {
	JSON    string
	Lost    string // a value in it that JSON does not keep, such as "a function"
	Failure string // why the result cannot be encoded as JSON

	Threw       bool
	Message     string
	Classes     []string // the error's class names, the most specific first
	IsInterrupt bool
	At          Place // where the workflow's error was made
}

// A Scheduler enters a workflow again and again, until it returns or must wait.
type Scheduler struct {
	sim.Options // with an Interrupt and a Clock
	Host        Host
	Engine      *replay.Engine
	Hints       Hints
	Returned    func(tracer.JSON) // if set, it receives the workflow's result
}

// NewEngine returns an engine that passes its events to observe.
func NewEngine(opts sim.Options, observe func(tracer.Event)) *replay.Engine {
	return replay.New(replay.Config{
		Memo: opts.Memo, Now: opts.Clock.Now, Inbox: opts.Inbox, World: opts.World, Fault: opts.Fault, Observe: observe,
	})
}

// Execute makes runs until the workflow ends or must wait. With Options.Once, a
// workflow that needs another run returns an empty outcome and no error.
func (s *Scheduler) Execute() (tracer.Outcome, error) {
	for number := 0; s.alive(); number++ {
		r := &Run{Run: s.Engine.Enter(number), Scheduler: s, open: map[*Step]bool{}}
		s.Host.EmitAt(Place{Line: s.Hints.WorkflowLine}, tracer.Event{Kind: tracer.Enter, Run: number})
		s.Host.Enter(r)
		finished := r.drive()
		r.close()
		switch waiting := r.Waiting(); {
		case !s.alive():
		case finished:
			return s.finish(number, r.result)
		case waiting != nil:
			return tracer.Waiting, waiting
		case s.Once:
			return "", nil
		}
	}
	return tracer.Crashed, s.Host.Crashed()
}

func (s *Scheduler) alive() bool { return s.Host.Crashed() == nil }

func (s *Scheduler) finish(run int, result *Result) (tracer.Outcome, error) {
	if result.Threw {
		s.Host.EmitAt(result.At, tracer.Event{Kind: tracer.Return, Run: run, State: tracer.StateError, Text: result.Message})
		return tracer.Failed, errors.New(result.Message)
	}
	if result.JSON != "" && s.Returned != nil {
		s.Returned(tracer.JSON(result.JSON))
	}
	s.Host.EmitAt(Place{}, tracer.Event{Kind: tracer.Return, Run: run, Value: tracer.Preview([]byte(result.JSON))})
	return tracer.Completed, nil
}
