package sim

import (
	"fmt"
	"runtime"
	"slices"
	"weak"

	"reentry/sim/internal/observe/heap"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// leakRecorder returns the recorder, if goroutines and promises are being tracked.
func (o Options) leakRecorder() *tracer.Recorder {
	if o.Brief {
		return nil
	}
	return o.Recorder
}

// finish records what a finished workflow left behind.
func (w *watch) finish(ctx *Context) {
	if w.driver.leakRecorder() == nil {
		return
	}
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
	w.warn(func(e *replay.Engine) {
		_, executed := w.executed[Key{ID: w.late.Key.ID}]
		switch {
		case w.waitedAt.Wait != nil && w.waitedAt.Run == run:
			e.WarnUnawaited(&w.waitedAt, "If it lost a race between goroutines, a replay may have another winner: use sim.Select.")
		case w.late.Line != 0 && !executed:
			e.WarnUnawaited(&w.late, remedy)
		case line != 0: // otherwise only a variable holds it, which calls nothing
			e.Warn(&replay.Call{Run: run, Line: line}, tracer.CodeUnawaitedStep,
				"The workflow ended while a goroutine or a timer still held its Context, and no step that it calls will be run. "+remedy)
		}
	})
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
	if !w.driver.Holders || w.driver.Once {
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

	heap.TellHolders(w.recorder, left, func(dump *heap.Dump, promises []heap.Address) func(heap.Address) (names []string, goroutine int) {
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
