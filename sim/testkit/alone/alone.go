// Package alone runs a test in its own process. Use it for a test that inspects
// goroutines or the heap, where other tests leave goroutines parked forever.
package alone

import (
	"os"
	"os/exec"
	"testing"
)

const variable = "REENTRY_TEST_ALONE"

// Run calls the body of a top-level test in a process that runs no other test.
func Run(t *testing.T, body func(*testing.T)) {
	t.Helper()
	if os.Getenv(variable) == t.Name() {
		body(t)
		return
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), variable+"="+t.Name())
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
}
