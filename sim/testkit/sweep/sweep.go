// Package sweep decides how many cases a test runs. There are three tiers:
//
//	go test ./...                                     # a sample of the cases
//	REENTRY_SWEEP=1 go test ./...                     # every case once, as in CI
//	REENTRY_SWEEP=release go test -timeout 60m ./...  # also the many repeats, before a release
package sweep

import (
	"os"
	"testing"
)

const variable = "REENTRY_SWEEP"

// Whole reports whether to run every case, as CI and releases do.
func Whole() bool { return os.Getenv(variable) != "" }

// Only skips a slow test unless every case is being run.
func Only(t testing.TB) {
	t.Helper()
	if !Whole() {
		t.Skip("set " + variable + "=1 to run this test")
	}
}

// Of returns whole if every case is being run, and otherwise sample.
func Of[T any](sample, whole T) T {
	if Whole() {
		return whole
	}
	return sample
}

// ForRelease returns release before a release, and otherwise usual. Use it for
// the number of times that a test repeats a case or draws a random one.
func ForRelease[T any](usual, release T) T {
	if os.Getenv(variable) == "release" {
		return release
	}
	return usual
}

// OneIn returns every nth case as the sample, starting with the first.
func OneIn[T any](n int, all []T) (cases []T) {
	for i := 0; i < len(all); i += Of(n, 1) {
		cases = append(cases, all[i])
	}
	return cases
}
