//go:build race

package cli

import (
	"path/filepath"
	"testing"

	"reentry/tui/internal/testkit/harness"
)

// A race in the child would end it, or be printed by it.
func TestParallelStepsInABinaryWithTheRaceDetector(t *testing.T) {
	call := harness.Command(t, "run", "parallel", "--json")
	call.Path = filepath.Join(t.TempDir(), filepath.Base(call.Path))
	call.Env = append(call.Env, "GORACE=halt_on_error=1 atexit_sleep_ms=0")
	if err := harness.Build(".", call.Path, "-race"); err != nil {
		t.Fatal(err)
	}
	checkParallel(t, call, 20)
}
