package play

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"reentry/lessons/workspace"
	"reentry/sim/lab"
	"reentry/tracer/textfile"
)

// errChanged stops a save from overwriting changes that were never loaded.
var errChanged = errors.New("the file was changed outside this editor")

// A document is the learner's file, as it was last read or written. Its text has
// LF line breaks and no byte-order mark, and goes back to disk as the file had it.
type document struct {
	path   string // absolute
	bytes  string
	exists bool
}

func (d *document) name() string { return filepath.Base(d.path) }

func (d *document) text() string { return textfile.Clean(d.bytes) }

func (d *document) encode(text string) string { return textfile.Encode(text, d.bytes) }

// onDisk returns the file as it is now.
func (d *document) onDisk() (*document, error) {
	info, err := os.Stat(d.path)
	if _, noLink := os.Lstat(d.path); errors.Is(noLink, fs.ErrNotExist) {
		return &document{path: d.path}, nil
	} else if err != nil {
		return nil, err
	}
	// The lab rejects a file that is too large or is not text. It also rejects an
	// empty file, which must still be editable.
	if info.Size() > 0 || !info.Mode().IsRegular() {
		if _, err := lab.ReadProgram(d.path); err != nil {
			return nil, err
		}
	}
	data, err := os.ReadFile(d.path)
	return &document{path: d.path, bytes: string(data), exists: true}, err
}

// load reads the file again.
func (d *document) load() error {
	now, err := d.onDisk()
	if err == nil {
		*d = *now
	}
	return err
}

// check says why a file with this text could not be opened again.
func (d *document) check(text string) error {
	if text == "" {
		return nil
	}
	return lab.CheckText([]byte(d.encode(text)))
}

// save writes text, unless the file holds something that was never loaded.
func (d *document) save(text string) error {
	if err := d.check(text); err != nil {
		return err
	}
	unlock, err := workspace.Lock(d.path)
	if err != nil {
		return d.writeError(err)
	}
	defer unlock()
	switch now, err := d.onDisk(); {
	case err != nil:
		return err
	case now.exists && now.text() == text:
		*d = *now
		return nil
	case now.exists && *now != *d:
		return errChanged
	}
	// The write is a rename, which would bypass the file's own permissions.
	if info, err := os.Stat(d.path); err == nil && info.Mode()&0o200 == 0 {
		return fmt.Errorf("%s is read-only", d.path)
	}
	bytes := d.encode(text)
	if err := workspace.Write(d.path, []byte(bytes)); err != nil {
		return d.writeError(err)
	}
	d.bytes, d.exists = bytes, true
	return nil
}

// writeError leaves out the name of a temporary file, which means nothing to the learner.
func (d *document) writeError(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("writing %s: %w", d.path, err)
}

// keep writes a version of the file to a new one, beside it if it can, and
// returns where.
func (d *document) keep(bytes string) (string, error) {
	kept, err := workspace.Keep(d.path, []byte(bytes))
	if err == nil {
		return kept, nil
	}
	dir, noDir := os.MkdirTemp("", "reentry-kept-")
	if noDir != nil {
		return "", errors.Join(err, noDir)
	}
	return workspace.Keep(filepath.Join(dir, d.name()), []byte(bytes))
}
