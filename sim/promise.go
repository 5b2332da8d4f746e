package sim

import (
	"runtime"

	"reentry/tracer"
)

// A promise stands for the result of one call of [Step], as JavaScript's does.
// Only the calling goroutine holds it, so its finalizer shows when the runtime
// let go of that call.
type promise struct {
	resolved chan struct{} // made by an interrupt that blocks on it

	recorder  *tracer.Recorder
	key       Key
	run, line int
}

func newPromise(recorder *tracer.Recorder, c *call) *promise {
	p := &promise{recorder: recorder, key: c.key, run: c.run, line: c.line}
	if recorder != nil {
		runtime.SetFinalizer(p, (*promise).finalize)
	}
	return p
}

func (p *promise) finalize() {
	p.recorder.Emit(tracer.Event{Kind: tracer.Finalized, Run: p.run, Step: p.key.ID, Repeat: p.key.Repeat, Line: p.line})
}

// await blocks until resolved is closed, and holds the promise meanwhile.
func (p *promise) await(resolved chan struct{}) {
	p.resolved = resolved
	<-p.resolved
	runtime.KeepAlive(p)
}
