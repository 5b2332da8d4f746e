// Package harness helps tests to run the real binary, on a real terminal if needed,
// to drive a model without a terminal, and to compare frames with golden files.
package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"reentry/sim/testkit/testbin"
)

// NewHome returns a new $REENTRY_HOME that shares its build folder with other tests.
func NewHome(t testing.TB) string {
	t.Helper()
	home := t.TempDir()
	testbin.ShareBuilds(home)
	return home
}

var binary = testbin.New("reentry", ".")

// Binary returns the path of the real program.
func Binary(t testing.TB) string {
	t.Helper()
	return binary.Path(t)
}

// Command returns a call of the real binary as a user without Go would make it:
// from an empty folder, with nothing on the PATH and a new $REENTRY_HOME. A
// variable appended to its Env overrides these.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Binary(t), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "PATH="+t.TempDir(), "REENTRY_HOME="+t.TempDir(),
		"TERM=xterm-256color", "LANG=C.UTF-8", "NO_COLOR=", "REENTRY_MOTION=0")
	return cmd
}

// WithGo is [Command] for a user who has the go tool.
func WithGo(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := Command(t, args...)
	cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"), "REENTRY_HOME="+NewHome(t))
	return cmd
}

// Golden compares a screen with testdata/NAME.golden. With UPDATE_GOLDEN set
// in the environment, it writes that file instead.
func Golden(t testing.TB, name, screen string) {
	t.Helper()
	var trimmed strings.Builder
	for line := range strings.Lines(screen) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	got, path := trimmed.String(), filepath.Join("testdata", name+".golden")
	if os.Getenv("UPDATE_GOLDEN") != "" {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got != string(want) {
		t.Errorf("%s differs; UPDATE_GOLDEN=1 rewrites it\ngot:\n%s\nwant:\n%s", path, got, want)
	}
}
