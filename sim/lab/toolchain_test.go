//go:build unix

package lab_test

import (
	"os"
	"path/filepath"
	"testing"

	"reentry/sim/lab"
)

func TestTheToolchainIsTheOneThatGoWouldSwitchTo(t *testing.T) {
	old := t.TempDir()
	if err := os.WriteFile(filepath.Join(old, "go"), []byte(`#!/bin/sh
case "$1 $GOTOOLCHAIN $GOPROXY" in
"env go1.27.0 off") echo '{"GOVERSION": "go1.27.0"}' ;;
"env local off") echo '{"GOVERSION": "go1.24.13"}' ;;
*) exit 1 ;;
esac
`), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", old)
	for setting, want := range map[string]string{"go1.27.0": "go1.27.0", "go1.28.0": "", "local": ""} {
		t.Setenv("GOTOOLCHAIN", setting)
		if got, err := (lab.Lab{}).Toolchain(t.Context()); got != want || (err == nil) != (want != "") {
			t.Errorf("with %s: got %q and %v, want %q", setting, got, err, want)
		}
	}
}
