package builddir

import (
	"fmt"
	"os"
	"path/filepath"
)

// spareHome replaces a read-only home. Its name is fixed so that Go's build cache works, which means that
// another user could have created it first.
func spareHome() (string, error) {
	dir := filepath.Join(os.TempDir(), fmt.Sprint("reentry-", max(os.Getuid(), 0)))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() || !isPrivate(info) {
		return "", fmt.Errorf("%s is not a folder that only this user can access", dir)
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
