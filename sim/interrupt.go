package sim

import (
	"runtime"

	"reentry/tracer"
)

// An Interrupt is a way to stop a run at a new step.
type Interrupt string

// The interrupts.
const (
	// Panic executes the step, saves it, and panics. A recover in the workflow
	// swallows that, and a panic on any other goroutine kills the process.
	Panic Interrupt = "panic"
	// Guarded is Panic, but a run that swallowed it can execute no more steps,
	// and its return does not count.
	Guarded Interrupt = "guarded"
	// Channel has the workflow hand over each new step. The driver takes one,
	// and does not ask again.
	Channel Interrupt = "channel"
	// Park blocks on a promise that is never resolved. All the steps that a run
	// finds are executed at the same time.
	Park Interrupt = "park"
	// Goexit executes the step, saves it, and calls [runtime.Goexit].
	Goexit Interrupt = "goexit"
)

// An interrupter is the two halves of an interrupt.
type interrupter struct {
	stop    func(*Context, *task, *promise) // on the workflow's goroutine, at a new step
	await   func(*Context)                  // on the driver's, until the run is over
	abandon func()                          // stops a goroutine that reaches a step after that
}

func (i Interrupt) interrupter() (_ interrupter, known bool) {
	switch i {
	case Panic:
		return interrupter{stopByPanic, awaitUnwinding, runtime.Goexit}, true
	case Guarded:
		return interrupter{stopByGuardedPanic, awaitUnwinding, runtime.Goexit}, true
	case Goexit:
		return interrupter{stopByGoexit, awaitUnwinding, runtime.Goexit}, true
	case Channel:
		return interrupter{stopByYielding, askOnce, blockForEver}, true
	case Park:
		return interrupter{stopByParking, awaitParked, blockForEver}, true
	// Two variations, which lessons use to make a point.
	case "resume":
		return interrupter{stopByYielding, askAgain, blockForEver}, true
	case "select":
		return interrupter{stopBySelect, awaitParked, blockForEver}, true
	}
	return interrupter{}, false
}

func blockForEver() { select {} }

func (ctx *Context) emitInterrupt(step *task) {
	event := step.event(tracer.Interrupt)
	event.State = string(ctx.driver.Interrupt)
	ctx.driver.Recorder.Emit(event)
}
