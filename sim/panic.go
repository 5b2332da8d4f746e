package sim

import (
	"fmt"

	"reentry/tracer"
)

// panicking relies on its panic reaching the recover in [driver.enter]. A recover
// in the workflow can catch it first.
type panicking struct{ unwinding }

func (p *panicking) stop(steps []*task, _ promises) {
	if p.execute(steps) {
		panic(interruption{steps[0].Key.ID})
	}
}

// An interruption is the value that the panic interrupt panics with.
type interruption struct{ step string }

func (i interruption) Error() string { return fmt.Sprintf("sim: interrupted after step %q", i.step) }

// guarded panics like [panicking], but doesn't trust a run that continues afterward.
type guarded struct{ panicking }

// guard panics again if the goroutine that calls a step has swallowed an
// interrupt. The code between the two steps has still run.
func (g *guarded) guard(step *task) {
	if g.ctx.unwound[tracer.Self().ID] != nil {
		g.ctx.driver.watch.interrupted([]*task{step})
		panic(interruption{step.Key.ID})
	}
}

// drive ignores the return of a run that was interrupted.
func (g *guarded) drive() (finished bool) {
	return g.panicking.drive() && len(g.ctx.unwound) == 0
}
