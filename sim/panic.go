package sim

import "fmt"

// panicking counts on its panic reaching the recover in [driver.enter]. Nothing
// stops the workflow from having a recover of its own on the way.
type panicking struct{ unwinding }

func newPanicking(ctx *Context) interrupter { return &panicking{newUnwinding(ctx)} }

func (p *panicking) stop(steps []*task, _ promises) {
	if p.execute(steps) {
		panic(interruption{steps[0].Key.ID})
	}
}

// An interruption is the value that the panic interrupt panics with.
type interruption struct{ step string }

func (i interruption) Error() string { return fmt.Sprintf("sim: interrupted after step %q", i.step) }
