// Package sdktest makes projects that have Inngest's real SDK, for tests.
package sdktest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"reentry/sim/testkit/testbin"
)

// Versions name the latest release of each major version of the SDK, which .ci/run installs.
var Versions = []string{"3", "4"}

// Releases add an early and a middle release of each.
var Releases = []string{"3.12", "3.40", "3", "4.0", "4.12", "4"}

// Dir returns the folder where the SDKs and @inngest/test are installed.
func Dir() string { return filepath.Join(testbin.Root(), ".ci/inngest") }

// HasNode reports whether Node is on the PATH.
func HasNode() bool {
	_, err := exec.LookPath("node")
	return err == nil
}

// Project returns a new folder that has the files, and a version of the SDK in
// its node_modules. It skips the test without Node or that version.
func Project(t testing.TB, version string, files map[string]string) (dir string) {
	t.Helper()
	sdk := filepath.Join(Dir(), "node_modules", "inngest"+version)
	if _, noSDK := os.Stat(sdk); !HasNode() || noSDK != nil {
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
