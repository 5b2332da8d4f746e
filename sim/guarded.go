package sim

import "reentry/tracer"

// guarded panics as [panicking] does, but does not trust a run that goes on afterwards.
type guarded struct{ panicking }

func newGuarded(ctx *Context) interrupter { return &guarded{panicking{newUnwinding(ctx)}} }

// admit panics again, in place of a step that follows a swallowed interrupt. The
// code between the two has run all the same.
func (g *guarded) admit(step *task) error {
	err := g.panicking.admit(step)
	if err == nil && len(g.unwound) > 0 && g.unwound[tracer.Self().ID] != nil {
		g.ctx.driver.watch.interrupted([]*task{step})
		panic(interruption{step.Key.ID})
	}
	return err
}

// drive does not count the return of a run that was interrupted.
func (g *guarded) drive() (finished bool) {
	return g.panicking.drive() && len(g.unwound) == 0
}
