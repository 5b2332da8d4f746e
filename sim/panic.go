package sim

import "fmt"

// An interruption is the value that the panic interrupt panics with.
type interruption struct{ step string }

func (i interruption) Error() string { return fmt.Sprintf("sim: interrupted after step %q", i.step) }

// stopByPanic counts on the panic reaching the recover in [driver.enter].
// Nothing stops the workflow from having a recover of its own on the way.
func stopByPanic(ctx *Context, step *task, _ *promise) {
	if ctx.executeBeforeUnwinding(step) {
		panic(interruption{step.key.ID})
	}
}
