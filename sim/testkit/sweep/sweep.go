// Package sweep is for tests that go through many like cases. They take a sample,
// so that go test is quick, and all of them if REENTRY_SWEEP is set, as it is in CI.
package sweep

import (
	"os"
	"testing"
)

// Whole reports whether every case is wanted.
func Whole() bool { return os.Getenv("REENTRY_SWEEP") != "" }

// Only skips a test that is a sweep in itself, unless every case is wanted.
func Only(t testing.TB) {
	t.Helper()
	if !Whole() {
		t.Skip("it needs REENTRY_SWEEP")
	}
}

// Of returns the one or the other.
func Of[T any](sample, whole T) T {
	if Whole() {
		return whole
	}
	return sample
}

// OneIn returns every nth case, from the first, or else all.
func OneIn[T any](n int, all []T) (cases []T) {
	for i := 0; i < len(all); i += Of(n, 1) {
		cases = append(cases, all[i])
	}
	return cases
}
