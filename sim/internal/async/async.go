// Package async schedules the steps of a JavaScript workflow, for goja and for Node.
//
// It owns the queues of steps, their attempts, the interrupts, and the warnings
// that they lead to. A [Host] only enters the workflow, lets it settle, calls a
// step's function, and reports what it sees. Nothing here is safe for concurrent use.
package async

import (
	"errors"
	"fmt"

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

// A Place is a position in the user's own files.
type Place struct {
	File   string // empty for the entry file
	Line   int    // 0 if it is unknown
	Frames []tracer.Frame
}

// String returns text such as "line 3", or "line 3 of mail.ts".
func (at Place) String() string {
	if at.File == "" {
		return fmt.Sprint("line ", at.Line)
	}
	return fmt.Sprintf("line %d of %s", at.Line, at.File)
}

// A Crash ends a workflow or a script immediately. No catch or finally sees it.
type Crash struct {
	Code        tracer.Code
	Text, Stack string
	At          Place
	Clean       bool // a script exited with status 0
	Stopped     bool // it was asked to stop
}

func (c *Crash) Error() string {
	if c.At.Line == 0 || c.Stopped {
		return c.Text
	}
	return fmt.Sprintf("%s: %s", c.At, c.Text)
}

// Report records the end of the program, and returns its outcome.
func (c *Crash) Report(run int, emit func(Place, tracer.Event)) (tracer.Outcome, error) {
	switch {
	case c.Clean:
		emit(c.At, tracer.Event{Kind: tracer.Return, Run: run})
		return tracer.Completed, nil
	case c.Stopped:
		emit(c.At, tracer.Event{Kind: tracer.Stop, Run: run, Text: c.Text})
		return tracer.Stopped, c
	}
	emit(c.At, tracer.Event{Kind: tracer.Crash, Run: run, Code: c.Code, Text: c.Text, Stack: c.Stack})
	return tracer.Crashed, c
}

// Deadlock is the crash of a program that waits when nothing can wake it. It is
// placed at the first of the awaits' lines, if there are any.
func Deadlock(who string, at Place, awaits []int) Crash {
	c := Crash{Code: tracer.CodeDeadlock, At: at, Text: fmt.Sprintf("%s can never continue: it waits for a promise that nothing will settle", who)}
	if len(awaits) > 0 {
		c.At = Place{Line: awaits[0]}
	}
	if len(awaits) > 1 {
		c.Text = fmt.Sprintf("%s (other awaits hang at lines %v)", c.Text, awaits[1:])
	}
	return c
}

// Exit is the end of a program that exits by itself. Only a script may do so.
func Exit(status int, at Place, isScript bool) Crash {
	return Crash{Code: tracer.CodeExit, At: at, Text: fmt.Sprint("the program exited with status ", status), Clean: status == 0 && isScript}
}

// Stop is the end of a program that was asked to stop. Timer names what it was waiting
// for, and is empty if it was running.
func Stop(at Place, timer string) Crash {
	c := Crash{Stopped: true, At: at}
	switch {
	case at.Line == 0:
	case timer == "":
		c.Text = fmt.Sprintf("it was running %s", at)
	default:
		c.Text = fmt.Sprintf("it was waiting for %s from %s", timer, at)
	}
	return c
}
