// Package sdktest makes projects that have Inngest's real SDK, for tests.
package sdktest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Versions are the major versions of the SDK that .ci/run installs.
var Versions = []string{"3", "4"}

// Project returns a new folder that has the files, and a version of the SDK in
// its node_modules. It skips the test without Node or that version.
func Project(t testing.TB, version string, files map[string]string) (dir string) {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	sdk := filepath.Join(here, "../../../../.ci/inngest/node_modules", "inngest"+version)
	_, noNode := exec.LookPath("node")
	if _, noSDK := os.Stat(sdk); noNode != nil || noSDK != nil {
		t.Skip("this needs Node, and: npm ci --prefix .ci/inngest")
	}
	dir = t.TempDir()
	err := errors.Join(os.Mkdir(filepath.Join(dir, "node_modules"), 0o700), os.Symlink(sdk, filepath.Join(dir, "node_modules", "inngest")))
	for name, text := range files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}
