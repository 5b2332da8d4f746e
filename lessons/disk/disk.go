// Package disk changes a learner's files so that neither a kill nor a second
// instance can lose any of them.
package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"
	"github.com/rogpeppe/go-internal/robustio"
)

// Lock makes dir, and keeps other processes and goroutines out of it until
// unlock is called. The system frees the lock of a process that dies.
func Lock(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(filepath.Join(dir, ".lock")).Lock()
}

// LockFile keeps other processes that call it away from one file until unlock is
// called. It leaves nothing behind, since the folder is the user's own.
func LockFile(path string) (unlock func(), err error) {
	path = resolved(path)
	name := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock")
	for {
		lock, err := lockedfile.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o666)
		if err != nil {
			return nil, err
		}
		held, _ := lock.Stat()
		if named, err := os.Stat(name); err == nil && os.SameFile(held, named) {
			// Unix has to remove it while it is held, and Windows can do so only afterwards.
			return func() {
				stillThere := os.Remove(name) != nil
				if _ = lock.Close(); stillThere {
					_ = os.Remove(name)
				}
			}, nil
		}
		_ = lock.Close() // its last holder removed it while this waited
	}
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// Replace gives a file new contents, all at once or not at all. It keeps the
// file's permissions, and a symbolic link to it stays a link.
func Replace(path string, data []byte) error {
	path = resolved(path)
	scratch := filepath.Join(filepath.Dir(path), ".reentry-"+rand.Text()+".new")
	err := create(scratch, data, path)
	if err != nil {
		return err
	}
	if err = robustio.Rename(scratch, path); err != nil { // Windows refuses while a scanner holds the file
		_ = os.Remove(scratch) // the rename's error matters more
	}
	return err
}

// Keep writes data to PATH.N.SUFFIX, with the first N that is free, and
// returns that name.
func Keep(path, suffix string, data []byte) (string, error) {
	for n := 1; ; n++ {
		name := fmt.Sprintf("%s.%d.%s", path, n, suffix)
		if err := create(name, data, path); err == nil {
			return name, nil
		} else if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
}

// create writes a new file with the permissions of the file like, if there is one.
func create(path string, data []byte, like string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if info, err := os.Stat(like); err == nil {
		_ = file.Chmod(info.Mode().Perm()) // some file systems have no permissions
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}
