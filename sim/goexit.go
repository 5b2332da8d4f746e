package sim

import "runtime"

// exiting ends the goroutine. Its defers run, and a recover in one of them gets
// nil: there is nothing to swallow.
type exiting struct{ unwinding }

func newExiting(ctx *Context) interrupter { return &exiting{newUnwinding(ctx)} }

func (e *exiting) stop(steps []*task, _ promises) {
	if e.execute(steps) {
		runtime.Goexit()
	}
}
