// Package disk changes a learner's files so that neither a kill nor a second
// instance can lose any of them.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Lock makes dir, and keeps other processes and goroutines out of it until
// unlock is called. The system frees the lock of a process that dies.
func Lock(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(filepath.Join(dir, ".lock")).Lock()
}

// Replace gives a file new contents, all at once or not at all. The caller
// holds the lock, so one scratch name will do and kills leave no litter.
func Replace(path string, data []byte) error {
	scratch := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".new")
	file, err := os.Create(scratch)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(scratch, path)
	}
	if err != nil {
		_ = os.Remove(scratch) // the first error is the one to tell
	}
	return err
}

// SetAside renames a file to PATH.N.SUFFIX, with the first N that is free, and
// returns that name. The caller holds the lock.
func SetAside(path, suffix string) (string, error) {
	for n := 1; ; n++ {
		aside := fmt.Sprintf("%s.%d.%s", path, n, suffix)
		if _, err := os.Lstat(aside); errors.Is(err, fs.ErrNotExist) {
			if err := os.Rename(path, aside); err != nil {
				return "", err
			}
			return aside, nil
		} else if err != nil {
			return "", err
		}
	}
}
