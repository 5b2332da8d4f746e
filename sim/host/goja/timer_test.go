package goja_test

import (
	"testing"
	"time"

	"reentry/sim/js"
)

func TestABusyMachineDoesNotUndoABusyWait(t *testing.T) {
	reads := 0
	stalling := func() time.Time {
		if reads++; reads == 2 {
			time.Sleep(20 * time.Millisecond) // the stall is what is tested
		}
		return time.Now()
	}
	const source = `const until = Date.now() + 15;
		setTimeout(console.log, 10, "set before");
		while (Date.now() < until);
		setTimeout(console.log, 1, "set after");`
	wantLines(t, complete(t, js.Options{Source: source, Now: stalling}).printed(), "set before", "set after")
}
