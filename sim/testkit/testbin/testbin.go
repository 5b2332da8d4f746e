// Package testbin builds the programs that tests run. They are kept in the user's
// cache folder, under reentry-test, so all packages share one build of each.
package testbin

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Root returns the folder of the module.
func Root() string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(here, "../../../..")
}

// cacheDir creates a folder in the tests' cache.
func cacheDir(names ...string) (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		dir = os.TempDir()
	}
	dir = filepath.Join(dir, "reentry-test", filepath.Join(names...))
	return dir, os.MkdirAll(dir, 0o700)
}

// A Program returns the path of an executable, and builds it on the first call.
type Program func() (string, error)

// Host is a small program for lab.Lab.Self. It runs JavaScript.
var Host = New("host", "./sim/lab/testdata/host")

// New returns the program of a main package, which is given relative to [Root].
// The executable is alone in its folder. Unless a flag asks for it, the build leaves
// out the race detector, which changes what the collector and the scheduler do.
func New(name, pkg string, flags ...string) Program {
	return sync.OnceValues(func() (string, error) {
		id := sha256.Sum256([]byte(strings.Join(append([]string{Root(), pkg}, flags...), "\n")))
		dir, err := cacheDir("programs", fmt.Sprintf("%s-%x", name, id[:6]))
		if err != nil {
			return "", err
		}
		unlock, err := lockedfile.MutexAt(dir + ".lock").Lock()
		if err != nil {
			return "", err
		}
		defer unlock()
		path := filepath.Join(dir, name)
		if runtime.GOOS == "windows" {
			path += ".exe"
		}
		// The go tool doesn't link again if the file is up to date.
		build := exec.Command("go", slices.Concat([]string{"build", "-race=false", "-buildvcs=false", "-ldflags=-s -w", "-o", path}, flags, []string{pkg})...)
		build.Dir = Root()
		if out, err := build.CombinedOutput(); err != nil {
			return "", fmt.Errorf("building %s: %w\n%s", pkg, err, out)
		}
		return path, nil
	})
}

// Path returns the path of the executable, and fails the test if it can't be built.
func (p Program) Path(t testing.TB) string {
	t.Helper()
	path, err := p()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// ShareBuilds makes a $REENTRY_HOME use the build folder that all tests share. Go's
// cache is keyed by the engine's path, so a new folder would compile the engine again.
// If the link can't be made, builds are only slower.
func ShareBuilds(home string) {
	if builds, err := cacheDir("build"); errors.Join(err, os.MkdirAll(home, 0o700)) == nil {
		_ = os.Symlink(builds, filepath.Join(home, "build"))
	}
}
