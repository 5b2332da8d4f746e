// Package sim is a small, real replay engine for durable workflows.
//
// A workflow is a function that does its work in steps:
//
//	func Workflow(ctx *sim.Context) error {
//		total, err := sim.Step(ctx, "price", price)
//		...
//	}
//
// # Replay
//
// Nothing can save a goroutine's stack and load it in another process. So
// [Run] saves only what each step returned, in a [Memo], and gets back to where
// it was by entering the workflow again from the top. Each entry is a run. In a
// run, a step that is in the memo returns its saved result at once. The first
// that is not gets executed and saved, and the run is interrupted. A workflow
// of n steps takes n+1 runs, and is done when one of them returns.
//
// Code outside a step therefore runs many times, and has to ask for the same
// steps each time. Clocks, random numbers and effects on the world belong
// inside steps. A step runs at least once: a crash between its effect and its
// save runs it again.
//
// [Sleep] and [Wait] are steps that end by time or by an outside event, and
// [Select] is a race between steps that has the same winner in every run.
//
// # Interrupts
//
// The workflow does not cooperate, so the engine has to stop it from inside
// [Step]. There are two ways to do that, and each has a cost. [Panic], [Guarded]
// and [Goexit] unwind the stack, which frees it and runs its defers on every
// entry. [Channel] and [Park] leave it blocked, which runs nothing and leaks a
// goroutine on every entry. Each is in a short file of this package.
//
// # Goroutines
//
// Any goroutine that a workflow starts may call [Step]. Give parallel steps IDs
// of their own, since the order in which they arrive is not fixed. Only [Park]
// fully supports them. To learn that a run with several goroutines has gone as far
// as it can, the driver reads the runtime's stack dump, which stops the world.
// That is acceptable in a teaching engine, but not in a busy server.
//
// # Reading the source
//
// run.go has the driver's loop, and step.go follows a step from its call to its
// result. Then read an interrupt, such as park.go. The rules of replay, which
// JavaScript shares, are in internal/replay. You can skip watch.go and mistake.go,
// which only serve the trace.
package sim
