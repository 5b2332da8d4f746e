package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// lockTimeout covers the moment in which a process that was just killed, or
// one that is being forked, still holds the lock.
const lockTimeout = 250 * time.Millisecond

// Open opens the memo at path, and makes one if there is no file or an empty
// one. A file that it refuses is left as it was.
func Open(path string) (*Memo, error) {
	m, err := open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot use %s as a memo: %w", path, cause(err))
	}
	return m, nil
}

func open(path string) (*Memo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = create(path)
	case err != nil:
	case info.IsDir():
		err = errors.New("it is a folder")
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case info.Size() > 0:
		err = inspect(path)
	default:
		return fill(path)
	}
	if err != nil {
		return nil, err
	}
	return attach(path)
}

// attach takes the lock and reads the file, which it first sets up if it is new.
func attach(path string) (*Memo, error) {
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: lockTimeout})
	if err != nil {
		return nil, err
	}
	m := &Memo{path: path, db: db}
	var blank bool
	err = db.View(func(tx *bbolt.Tx) error { blank = isBlank(tx); return nil })
	if err == nil && blank {
		err = db.Update(putBuckets)
	}
	if err == nil {
		err = db.View(func(tx *bbolt.Tx) (err error) { m.contents, err = readContents(tx); return err })
	}
	if err != nil {
		_ = db.Close()
		return nil, err
	}
	return m, nil
}

// create sets the memo up under another name, so that neither a kill nor a full
// disk leaves half of one at path.
func create(path string) error {
	folder := filepath.Dir(path)
	draft, err := os.CreateTemp(folder, ".memo-*")
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no folder %s", folder)
	} else if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	if err := draft.Close(); err != nil {
		return err
	}
	m, err := attach(draft.Name())
	if err != nil {
		return err
	}
	if err := m.Close(); err != nil {
		return err
	}
	// Unlike a rename, a link cannot replace a memo that another process has just
	// made. Where the file system has no links, attach makes the file in place.
	if os.Link(draft.Name(), path) == nil {
		syncFolder(folder)
	}
	return nil
}

// syncFolder makes a new name durable, on the systems that need and allow it.
func syncFolder(folder string) {
	if f, err := os.Open(folder); err == nil {
		_ = f.Sync()
		_ = f.Close()
	}
}

// fill turns an empty file, such as one from mktemp, into a memo.
func fill(path string) (*Memo, error) {
	m, err := attach(path)
	var failed *fs.PathError
	if errors.As(err, &failed) && failed.Op == "write" {
		_ = os.Truncate(path, 0)
	}
	return m, err
}

// cause drops the path, which the caller names, and rewords bbolt's errors.
func cause(err error) error {
	var failed *fs.PathError
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return errors.New("another process is using it")
	case errors.As(err, &failed):
		return failed.Err
	}
	return err
}
