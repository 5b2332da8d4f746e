package sim

import "runtime"

// exiting ends the goroutine. Its defers run, and a recover in one of them
// returns nil, so the workflow can't swallow the interrupt.
type exiting struct{ unwinding }

func (e *exiting) stop(steps []*task, _ promises) {
	if e.execute(steps) {
		runtime.Goexit()
	}
}
