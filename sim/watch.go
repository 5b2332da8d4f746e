package sim

import (
	"fmt"
	"sync/atomic"
	"weak"

	"reentry/sim/internal/observe/glance"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A watch records what the Go side of the engine does, and looks for mistakes.
// It holds no Context, so that it can detect whether anything else does.
type watch struct {
	driver        *driver
	recorder      *tracer.Recorder
	stopTimer     atomic.Pointer[func()]
	processEnding atomic.Bool // the process is about to exit, so finalizers aren't recorded

	// Guarded by driver.mu.
	executed map[Key]error // the steps that this process attempted, and how each last failed
	checked  map[Key]bool  // results that need no further check against their type
	failures []*StepError
	promises []weak.Pointer[promise]
	late     replay.Call // the last step that was called after its run was closed
	waitedAt replay.Call // the last wait that stopped a branch
}

func newWatch(d *driver) *watch {
	return &watch{driver: d, recorder: d.Recorder, executed: map[Key]error{}, checked: map[Key]bool{}}
}

func (w *watch) entered(run, goroutine int) {
	w.recorder.Emit(tracer.Event{Kind: tracer.Enter, Run: run, Goroutine: goroutine})
	w.startTiming(run)
}

func (w *watch) returned(ctx *Context, err error) {
	event := tracer.Event{Kind: tracer.Return, Run: ctx.run.Number, Goroutine: ctx.root}
	if err != nil {
		event.State, event.Text = tracer.StateError, fmt.Sprint(err) // Sprint survives a nil pointer in err
	}
	w.recorder.Emit(event)
}

// unwound records what the engine's own recover returned, below all of the workflow's frames.
func (w *watch) unwound(ctx *Context, recovered any) {
	if !w.driver.Recovers {
		return
	}
	event := tracer.Event{Kind: tracer.Recover, Run: ctx.run.Number, Goroutine: ctx.root, State: tracer.StateGoexit}
	if event.Value = glance.At(&recovered, true); recovered != nil {
		event.State = tracer.StatePanic
	}
	w.recorder.Emit(event)
}

func (w *watch) crashed(ctx *Context, crash *PanicError) {
	w.recorder.Emit(tracer.Event{
		Kind: tracer.Crash, Run: ctx.run.Number, Goroutine: ctx.root, Code: tracer.CodePanic, Text: crash.Error(),
		Stack: crash.Stack, Line: w.driver.census.PanicLine(crash.Stack),
	})
}

// locate notes where the workflow is calling from.
func (w *watch) locate(ctx *Context, steps []*task) {
	if w.recorder != nil {
		line, goroutine := w.driver.census.Caller(ctx.root)
		for _, step := range steps {
			step.Run, step.Line, step.Goroutine = ctx.run.Number, line, goroutine
		}
	}
}

// missed gives new steps their goroutine, which the interrupts need even with no trace.
func (w *watch) missed(ctx *Context, steps []*task) {
	w.stopTiming()
	goroutine := steps[0].Goroutine
	if goroutine != ctx.root {
		goroutine = w.driver.census.Adopt(ctx.run.Number)
	}
	ctx.lock()
	defer ctx.unlock()
	for _, step := range steps {
		if step.Goroutine = goroutine; step.Wait != nil && goroutine != ctx.root {
			w.waitedAt = step.Call
		}
	}
}

func (w *watch) blocked(steps []*task) { w.driver.census.SetStopped(steps[0].Goroutine, true) }

func (w *watch) interrupted(steps []*task) {
	for _, step := range steps {
		event := step.Event(tracer.Interrupt)
		event.State = tracer.State(w.driver.Interrupt)
		w.recorder.Emit(event)
	}
}

func (w *watch) resumed(steps []*task) {
	w.driver.census.SetStopped(steps[0].Goroutine, false)
	w.recorder.Emit(steps[0].Event(tracer.Resume))
	w.startTiming(steps[0].Run)
}
