// Package store keeps a workflow's memo on disk, in a bbolt file.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"reentry/sim"
	"reentry/sim/internal/wire"
	"reentry/tracer/textfile"
)

// A Memo is an open memo file. It holds the file's lock until it is closed, and is for one goroutine at a
// time. Each change is on disk when its method returns, and an error leaves the file as it was.
type Memo struct {
	Contents // as the file had them when it was opened

	path    string
	db      *bbolt.DB
	serials map[sim.Key]uint64 // of each step that the file has now
}

// Contents is all that a file holds.
type Contents struct {
	Steps   []Step      // in the order in which they were last saved
	Effects []sim.Entry // oldest first
	State   wire.State
	version int
}

// A Step is one saved step.
type Step struct {
	Key    sim.Key
	Record sim.Record
	serial uint64 // from 1
}

// Save adds a step, in place of any that has its key.
func (m *Memo) Save(key sim.Key, record sim.Record) error {
	step := Step{Key: key, Record: record}
	err := m.update(func(tx *bbolt.Tx) (err error) {
		if old, replaces := m.serials[key]; replaces {
			err = tx.Bucket(stepsBucket).Delete(serialKey(old))
		} else { // the head's sequence counts the steps, so that a lost one is noticed
			_, err = tx.Bucket(headBucket).NextSequence()
		}
		if err == nil {
			step.serial, err = tx.Bucket(stepsBucket).NextSequence()
		}
		return cmp.Or(err, putStep(tx, step))
	})
	if err == nil {
		m.serials[key] = step.serial
	}
	return err
}

// SaveState replaces the state.
func (m *Memo) SaveState(state wire.State) error {
	return m.update(func(tx *bbolt.Tx) error { return putState(tx, state) })
}

// AddEffect adds to the ledger.
func (m *Memo) AddEffect(e sim.Entry) error {
	return m.update(func(tx *bbolt.Tx) error {
		serial, err := tx.Bucket(effectsBucket).NextSequence()
		return cmp.Or(err, put(tx.Bucket(effectsBucket), serialKey(serial), storedEffect{[]byte(e.Name), []byte(e.Key)}))
	})
}

// Close frees the file for another process.
func (m *Memo) Close() error { return m.db.Close() }

func (m *Memo) update(change func(*bbolt.Tx) error) error {
	err := m.db.Update(func(tx *bbolt.Tx) error {
		if err := m.upgrade(tx); err != nil {
			return err
		}
		return change(tx)
	})
	if err != nil {
		return fmt.Errorf("cannot save to the memo %s: %w", m.path, cause(err))
	}
	m.version = version
	return nil
}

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
	m := &Memo{path: path, db: db, serials: map[sim.Key]uint64{}}
	var blank bool
	err = db.View(func(tx *bbolt.Tx) error { blank = isBlank(tx); return nil })
	if err == nil && blank {
		err = db.Update(putBuckets)
	}
	if err == nil {
		err = db.View(func(tx *bbolt.Tx) (err error) { m.Contents, err = readContents(tx); return err })
	}
	if err != nil {
		_ = db.Close()
		return nil, err
	}
	for _, step := range m.Steps {
		m.serials[step.Key] = step.serial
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
	_ = draft.Close() // nothing was written to it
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
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Op == "write" {
		_ = os.Truncate(path, 0)
	}
	return m, err
}

// cause drops the path, which the caller names, and rewords bbolt's errors.
func cause(err error) error {
	if errors.Is(err, bolterrors.ErrTimeout) {
		return errors.New("another process is using it")
	}
	return textfile.Cause(err)
}
