package sim

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"weak"

	"reentry/sim/internal/observe/heap"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// This file has the mistakes that are particular to Go, and what a workflow leaves behind.
// The engine looks for them only when there is a recorder.

// warn reports a mistake, unless text is empty. It takes the lock.
func (w *watch) warn(at *replay.Call, code tracer.Code, text string) {
	if text != "" {
		w.driver.mu.Lock()
		defer w.driver.mu.Unlock()
		w.driver.engine.Warn(at, code, text)
	}
}

// needsShapeCheck reports, once for each step, that its result came from another process.
func (w *watch) needsShapeCheck(step *task) bool {
	if w.recorder == nil || step.Wait != nil {
		return false
	}
	w.driver.mu.Lock()
	defer w.driver.mu.Unlock()
	_, executed := w.executed[step.Key]
	checked := w.checked[step.Key]
	w.checked[step.Key] = true
	return !executed && !checked
}

// A failure is what the trace knows about a StepError.
type failure struct {
	watch    *watch
	call     replay.Call
	original error // nil if another process executed the step
}

// failures is a side table, so that two StepErrors with the same fields stay equal.
var failures sync.Map // of *StepError to failure

func (w *watch) stepError(step *task) *StepError {
	err := &StepError{Step: step.Key.ID, Message: step.Record.Error}
	if w.recorder != nil {
		w.driver.mu.Lock()
		defer w.driver.mu.Unlock()
		failures.Store(err, failure{w, step.Call, w.executed[step.Key]})
		w.failures = append(w.failures, err)
	}
	return err
}

// warnIfMatched warns, at the line of a test such as errors.Is, if the original error would have passed it.
func warnIfMatched(err *StepError, test string, matches func(original error) bool) {
	found, _ := failures.Load(err)
	f, watched := found.(failure)
	if !watched || !matches(f.original) {
		return
	}
	d := f.watch.driver
	if f.call.Line, _ = d.census.Caller(0); f.call.Line != 0 { // otherwise the engine itself made the test
		d.mu.Lock()
		defer d.mu.Unlock()
		d.engine.WarnErrorIdentity(&f.call, test)
	}
}

// close forgets the execution's failures, and stops its timer.
func (w *watch) close() {
	w.stopTiming()
	for _, err := range w.failures {
		failures.Delete(err)
	}
}

// finish records what a finished workflow left behind.
func (w *watch) finish(ctx *Context) {
	if w.leakRecorder == nil {
		return
	}
	w.driver.mu.Unlock()
	defer w.driver.mu.Lock()
	run, last := ctx.run.Number, weak.Make(ctx)
	if w.driver.Once {
		w.processEnding.Store(true)
		runtime.GC()
	} else {
		w.driver.census.Finish(w.recordHolders)
	}
	if last.Value() != nil {
		w.warnUnawaited(run, last)
	}
}

// warnUnawaited looks for code that could still call a step. The runtime doesn't
// list timers, but any such code has to hold the last run's Context.
func (w *watch) warnUnawaited(run int, last weak.Pointer[Context]) {
	line := w.driver.census.LeftoverLine(run)
	runtime.GC()
	ctx := heap.Of(last.Value())
	if ctx == 0 {
		return
	}
	if line == 0 {
		line = w.closureHolding(ctx)
	}
	const remedy = "Wait for it before returning, and use sim.Sleep in place of a timer."
	w.driver.mu.Lock()
	defer w.driver.mu.Unlock()
	switch _, executed := w.executed[Key{ID: w.late.Key.ID}]; {
	case w.waitedAt.Wait != nil && w.waitedAt.Run == run:
		w.driver.engine.WarnUnawaited(&w.waitedAt, "If it lost a race between goroutines, a replay may have another winner: use sim.Select.")
	case w.late.Line != 0 && !executed:
		w.driver.engine.WarnUnawaited(&w.late, remedy)
	case line != 0: // otherwise only a variable holds it, which calls nothing
		w.driver.engine.Warn(&replay.Call{Run: run, Line: line}, tracer.CodeUnawaitedStep,
			"The workflow ended while a goroutine or a timer still held its Context, and no step that it calls will be run. "+remedy)
	}
}

// closureHolding returns the line of a workflow closure that keeps an object alive, or 0.
// It follows every pointer to the object, because the shortest path may be through
// something else, such as a goroutine that is about to exit.
func (w *watch) closureHolding(object heap.Address) int {
	dump, err := heap.Read()
	if err != nil {
		return 0
	}
	holders := dump.PointingTo(object)
	paths := dump.FromRoots(holders)
	for _, holder := range holders {
		for _, link := range paths[holder].Objects {
			if line := w.driver.census.LineOf(dump.FirstWord(link)); line != 0 {
				return line
			}
		}
	}
	return 0
}

// track remembers a promise without keeping it alive.
func (w *watch) track(p *promise) {
	if !w.Holders || w.driver.Once {
		return
	}
	if len(w.promises) == cap(w.promises) { // a long replay would fill the heap with dead weak pointers
		left := slices.DeleteFunc(w.promises, func(tracked weak.Pointer[promise]) bool { return tracked.Value() == nil })
		w.promises = slices.Grow(left, len(left))
	}
	w.promises = append(w.promises, weak.Make(p))
}

// recordHolders records the path to each promise that survived the collection.
func (w *watch) recordHolders() {
	var left []heap.Survivor
	w.driver.mu.Lock()
	for _, tracked := range w.promises {
		if p := tracked.Value(); p != nil {
			left = append(left, heap.Survivor{Address: heap.Of(p), Event: p.event(tracer.Held)})
		}
	}
	w.driver.mu.Unlock()

	heap.TellHolders(w.recorder, left, func(dump *heap.Dump, promises []heap.Address) heap.Namer {
		paths := dump.FromRoots(promises)
		return func(promise heap.Address) ([]string, int) {
			root := paths[promise].Root
			if root.Goroutine == 0 {
				return nil, 0
			}
			return append([]string{fmt.Sprint("goroutine ", root.Goroutine)}, w.driver.census.Calls(root.Stack)...), root.Goroutine
		}
	})
}
