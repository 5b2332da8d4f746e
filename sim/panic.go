package sim

import "fmt"

// panicking relies on its panic reaching the recover in [driver.enter]. A recover
// in the workflow can catch it first.
type panicking struct{ unwinding }

func newPanicking(ctx *Context) interrupter { return &panicking{unwinding{ctx: ctx}} }

func (p *panicking) stop(steps []*task, _ promises) {
	if p.execute(steps) {
		panic(interruption{steps[0].Key.ID})
	}
}

// An interruption is the value that the panic interrupt panics with.
type interruption struct{ step string }

func (i interruption) Error() string { return fmt.Sprintf("sim: interrupted after step %q", i.step) }
