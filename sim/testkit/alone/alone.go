// Package alone is for tests that would be spoiled by the goroutines, and their
// heap, that other tests in the process leave parked for ever.
package alone

import (
	"os"
	"os/exec"
	"testing"
)

const variable = "REENTRY_TEST_ALONE"

// Run calls the body of a top-level test in a process that runs no other.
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
