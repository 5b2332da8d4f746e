package sim

import (
	"runtime"

	"reentry/tracer"
)

// A promise stands for the result of one call of [Step], as in JavaScript.
// Only the calling goroutine holds it, so its finalizer shows when the runtime
// let go of that call.
type promise struct {
	watch     *watch
	key       Key
	run, line int
}

// promises holds one promise for a step, or one for each case of a [Select].
// They exist only when there is a trace.
type promises []*promise

func (w *watch) promisesFor(steps []*task) (made promises) {
	if w.leakRecorder == nil {
		return nil
	}
	for _, step := range steps {
		p := &promise{w, step.Key, step.Run, step.Line}
		runtime.SetFinalizer(p, (*promise).finalize)
		w.track(p)
		made = append(made, p)
	}
	return made
}

func (p *promise) finalize() {
	if !p.watch.processEnding.Load() {
		p.watch.recorder.Emit(p.event(tracer.Finalized))
	}
}

func (p *promise) event(kind tracer.Kind) tracer.Event {
	return tracer.Event{Kind: kind, Run: p.run, Step: p.key.ID, Repeat: p.key.Repeat, Line: p.line}
}

// await blocks until resolved is closed, and holds the promises meanwhile.
func (p promises) await(resolved chan struct{}) {
	<-resolved
	runtime.KeepAlive(p)
}
