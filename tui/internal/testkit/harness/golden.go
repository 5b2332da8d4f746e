package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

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
