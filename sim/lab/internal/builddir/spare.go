package builddir

import (
	"fmt"
	"os"
	"path/filepath"
)

// spareHome stands in for a home that is read-only. Its name is stable, for the
// sake of Go's build cache, so another user could have made it first.
func spareHome() (string, error) {
	dir := filepath.Join(os.TempDir(), fmt.Sprint("reentry-", max(os.Getuid(), 0)))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() || !isPrivate(info) {
		return "", fmt.Errorf("%s is not a folder of this user's alone", dir)
	}
	return dir, nil
}

// GoCache returns a build cache that can be written to: the one chosen, or Go's
// default if that is empty, or else a spare one.
func GoCache(chosen string) string {
	if caches, err := os.UserCacheDir(); chosen == "" && err == nil {
		chosen = filepath.Join(caches, "go-build")
	}
	if filepath.IsAbs(chosen) && isWritable(chosen) {
		return chosen
	}
	spare, err := spareHome()
	if err != nil {
		return chosen // and the go tool says what is wrong with it
	}
	return filepath.Join(spare, "go-build")
}

func isWritable(dir string) bool {
	if os.MkdirAll(dir, 0o777) != nil {
		return false
	}
	probe, err := os.CreateTemp(dir, "probe")
	if err != nil {
		return false
	}
	_, _ = probe.Close(), os.Remove(probe.Name())
	return true
}
