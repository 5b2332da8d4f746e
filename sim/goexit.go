package sim

import "runtime"

// stopByGoexit ends the goroutine. Its defers run, and a recover in one of them
// gets nil: there is nothing to swallow.
func stopByGoexit(ctx *Context, step *task, _ *promise) {
	if ctx.executeBeforeUnwinding(step) {
		runtime.Goexit()
	}
}
