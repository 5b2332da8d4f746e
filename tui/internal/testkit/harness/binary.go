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
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"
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

// kept returns a folder in the user's cache, which all packages' tests share.
func kept(name string) (string, error) {
	caches, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(caches, "reentry-test", name)
	return dir, os.MkdirAll(dir, 0o700)
}

// NewHome returns a fresh $REENTRY_HOME but for its build folder, which is shared:
// Go's cache goes by the engine's path, and would compile it for each new one.
func NewHome(t testing.TB) string {
	t.Helper()
	home := t.TempDir()
	ShareBuilds(home)
	return home
}

// ShareBuilds does to a folder what [NewHome] does. If it can't, builds are only slower.
func ShareBuilds(home string) {
	if builds, err := kept("build"); err == nil && os.MkdirAll(home, 0o700) == nil {
		_ = os.Symlink(builds, filepath.Join(home, "build"))
	}
}

// binary links the program in a kept folder, where the go tool finds it up to
// date for the next package, and copies it so that a later build disturbs no test.
var binary = sync.OnceValues(func() (string, error) {
	name := "reentry"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	own := filepath.Join(scratch, name)
	dir, err := kept("bin")
	if err != nil {
		return own, Build(".", own)
	}
	unlock, err := lockedfile.MutexAt(filepath.Join(dir, "lock")).Lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	shared := filepath.Join(dir, name)
	if err := Build(".", shared); err != nil {
		return "", err
	}
	program, err := os.ReadFile(shared)
	if err != nil {
		return "", err
	}
	// A child that is forked meanwhile would hold the file open, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return own, os.WriteFile(own, program, 0o700)
})

// Binary returns the path of the real program.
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
	cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"), "GOCACHE="+GoCache(t), "REENTRY_HOME="+NewHome(t))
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
