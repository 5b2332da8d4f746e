package sim

import (
	"runtime"
	"weak"

	"reentry/sim/internal/observe/heap"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// leakRecorder returns the recorder, if goroutines and promises are to be followed.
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
		w.driver.census.Finish(w.tellHolders)
	}
	if last.Value() != nil {
		w.warnUnawaited(run, last)
	}
}

// warnUnawaited looks for what could still call a step. No probe shows a timer,
// but whatever could has to hold the last run's Context.
func (w *watch) warnUnawaited(run int, last weak.Pointer[Context]) {
	line := w.driver.census.Straggler(run)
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
		switch {
		case w.waitedAt.Wait != nil && w.waitedAt.Run == run:
			e.WarnUnawaited(&w.waitedAt, "If it lost a race between goroutines, a replay may have another winner: use sim.Select.")
		case w.late.Line != 0 && !w.wasExecuted(w.late.Key.ID):
			e.WarnUnawaited(&w.late, remedy)
		case line != 0: // otherwise only a variable holds it, which calls nothing
			e.Warn(&replay.Call{Run: run, Line: line}, tracer.CodeUnawaitedStep,
				"The workflow ended while a goroutine or a timer still held its Context, and no step that it calls will be run. "+remedy)
		}
	})
}

// closureHolding returns the line of the workflow's closure that keeps an object alive, or 0.
func (w *watch) closureHolding(object heap.Address) (line int) {
	dump, err := heap.Read()
	if err != nil {
		return 0
	}
	for _, holder := range dump.FromRoots([]heap.Address{object})[object].Objects {
		if line = w.driver.census.LineOf(dump.FirstWord(holder)); line != 0 {
			break
		}
	}
	return line
}

func (w *watch) wasExecuted(id string) bool {
	_, executed := w.executed[Key{ID: id}]
	return executed
}
