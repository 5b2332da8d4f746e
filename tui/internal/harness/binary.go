// Package harness is for tests: it builds the real binary, drives it on a real
// terminal, drives a model without one, and compares frames with golden files.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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

// Build compiles a main package of the module into the file at path. It leaves
// out the race detector, which changes what the collector and scheduler do.
func Build(pkg, path string) error {
	root, err := moduleRoot()
	if err != nil {
		return err
	}
	build := exec.Command("go", "build", "-race=false", "-buildvcs=false", "-ldflags=-s -w", "-o", path, pkg)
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
