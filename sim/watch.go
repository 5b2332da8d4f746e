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
	replay.Settings
	driver        *driver
	recorder      *tracer.Recorder
	leakRecorder  *tracer.Recorder // nil unless goroutines and promises are tracked
	processEnding atomic.Bool      // the process is about to exit, so finalizers aren't recorded

	// Guarded by driver.mu.
	stopTiming func()
	executed   map[Key]error // the steps that this process attempted, and how each last failed
	checked    map[Key]bool  // results that need no further check against their type
	failures   []*StepError
	promises   []weak.Pointer[promise]
	late       replay.Call // the last step that was called after its run was closed
	waitedAt   replay.Call // the last wait that stopped a branch
}

func newWatch(d *driver) *watch {
	w := &watch{
		Settings: replay.SettingsOf(d.Memo), driver: d, recorder: d.Recorder,
		stopTiming: func() {}, executed: map[Key]error{}, checked: map[Key]bool{},
	}
	if !w.Brief {
		w.leakRecorder = d.Recorder
	}
	return w
}

func (w *watch) entered(ctx *Context, goroutine int) {
	ctx.lock()
	defer ctx.unlock()
	ctx.root = goroutine
	w.recorder.Emit(tracer.Event{Kind: tracer.Enter, Run: ctx.run.Number, Goroutine: goroutine})
	w.startTiming(ctx.run.Number)
}

// startTiming watches for a wait in real time, until the run reaches a new step.
func (w *watch) startTiming(run int) {
	w.stopTiming()
	w.stopTiming = w.driver.census.WatchRealTime(run, w.driver.mu, w.driver.engine)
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
	if !w.Recovers {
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
