// Package harness is for tests: it builds the real binary, drives it on a real
// terminal, drives a model without one, and compares frames with golden files.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// scratch is the folder of the built binary. [Main] makes and removes it.
var scratch string

// Main runs a package's tests and then removes the binary. A package that uses
// the binary needs
//
//	func TestMain(m *testing.M) { harness.Main(m) }
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "reentry-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a temporary folder
	scratch = dir
	m.Run()
}

var moduleRoot = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(out))), err
})

// Root returns the folder of the module.
func Root(t testing.TB) string {
	t.Helper()
	root, err := moduleRoot()
	if err != nil {
		t.Fatalf("finding the module: %v", err)
	}
	return root
}

// Build compiles a main package of the module into the file at path. Unless a flag
// asks for it, it leaves out the race detector, which changes what the collector
// and scheduler do.
func Build(pkg, path string, flags ...string) error {
	root, err := moduleRoot()
	if err != nil {
		return err
	}
	build := exec.Command("go", slices.Concat([]string{"build", "-race=false", "-buildvcs=false", "-ldflags=-s -w", "-o", path}, flags, []string{pkg})...)
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return nil
}

var binary = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "reentry")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	return path, Build(".", path)
})

// Binary returns the path of the real program, built once for all of a
// package's tests.
func Binary(t testing.TB) string {
	t.Helper()
	if scratch == "" {
		t.Fatal("harness.Binary needs a TestMain that calls harness.Main")
	}
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Command returns a call of the real binary as a user without Go would make it:
// from an empty folder, with nothing on the PATH and a fresh $REENTRY_HOME. A
// variable appended to its Env overrides these.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Binary(t), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "PATH="+t.TempDir(), "REENTRY_HOME="+t.TempDir(),
		"TERM=xterm-256color", "LANG=C.UTF-8", "NO_COLOR=")
	return cmd
}

// WithGo is [Command] for a user who has the go tool.
func WithGo(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := Command(t, args...)
	cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"), "GOCACHE="+GoCache(t))
	return cmd
}

// GoCache returns the user's build cache, without which every build is cold.
func GoCache(t testing.TB) string {
	t.Helper()
	out, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(out))
}
