//go:build race

package cli

import (
	"testing"

	"reentry/sim/testkit/sweep"
	"reentry/sim/testkit/testbin"
	"reentry/tui/internal/testkit/harness"
)

// A race in the child would end it, or be printed by it.
func TestParallelStepsInABinaryWithTheRaceDetector(t *testing.T) {
	call := harness.Command(t, "run", "parallel", "--json")
	call.Path = testbin.New("reentry", ".", "-race").Path(t)
	call.Env = append(call.Env, "GORACE=halt_on_error=1 atexit_sleep_ms=0")
	checkParallel(t, call, sweep.ForRelease(3, 20))
}
