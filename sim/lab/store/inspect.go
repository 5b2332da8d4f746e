package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"syscall"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

func damaged(how string) error { return fmt.Errorf("it is damaged: %s", how) }

// inspect reads the whole file in read-only mode. Opened for writing,
// bbolt may alter another program's file, and it trusts every page.
func inspect(path string) error {
	if err := view(path, false, checkContents); err != nil {
		return err
	}
	// Only a file that is known to be intact can have its free list loaded.
	return view(path, true, checkPages)
}

func checkContents(tx *bbolt.Tx) error {
	file, err := os.Open(tx.DB().Path())
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() < tx.Size() {
		return damaged("it was cut short")
	}
	if isBlank(tx) {
		return nil
	}
	if err := checkTrees(tx, file); err != nil {
		return err
	}
	_, err = readContents(tx)
	return err
}

// view runs check on the file. On a damaged page, bbolt panics or reads outside
// its memory map.
func view(path string, freeList bool, check func(*bbolt.Tx) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = damaged("a page is unreadable")
		}
	}()
	db, err := bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true, PreLoadFreelist: freeList, Timeout: lockTimeout})
	var errno syscall.Errno
	var failed *fs.PathError
	switch {
	case err == nil:
	case errors.Is(err, bolterrors.ErrTimeout), errors.As(err, &errno), errors.As(err, &failed):
		return err
	case errors.Is(err, bolterrors.ErrInvalid):
		return errors.New("it is some other kind of file, or its start is lost")
	default:
		return damaged("it was cut short, or its header is unreadable")
	}
	defer func() { _ = db.Close() }()
	return db.View(check)
}
