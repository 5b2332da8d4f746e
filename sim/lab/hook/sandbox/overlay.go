package sandbox

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"reentry/sim/internal/child"
	"reentry/tracer"
)

// The job sees the real files with its own changes laid over them. The changes are kept in the scratch
// folder, so they survive a kill: a copy of each file that it wrote, and a marker for each that it
// removed. No symbolic link is ever made there, so a write to a copy can't reach a real file.
var (
	scratch = resolved(child.Scratch())
	copies  = filepath.Join(scratch, ".reentry-copies")
	marks   = filepath.Join(scratch, ".reentry-removed")
	temp    = resolved(os.TempDir())

	changing sync.Mutex // a change takes several calls, which parallel steps must not mix
)

// resolved returns the absolute path with no link in the part of it that exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path) // with no working folder, no file is found
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

func below(folder, path string) (rest string, found bool) {
	rest, err := filepath.Rel(folder, path)
	return rest, err == nil && filepath.IsLocal(rest)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// A file is a path that the program uses.
type file struct {
	name string // as the program gave it
	real string // resolved
	copy string // the same as real, in the scratch folder
}

// follow returns the file that name leads to.
func follow(name string) file {
	if f := entry(name); exists(f.copy) || f.isRemoved() {
		return f // a link that it replaced or removed leads nowhere
	}
	return fileAt(name, resolved(name))
}

// entry is like follow, but does not follow a final symbolic link.
func entry(name string) file {
	path, _ := filepath.Abs(name)
	return fileAt(name, filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path)))
}

func fileAt(name, path string) file {
	if name == "" {
		return file{} // every call fails for it
	}
	if _, isOurs := below(scratch, path); isOurs {
		return file{name, path, path}
	}
	volume := filepath.VolumeName(path)
	return file{name, path, filepath.Join(copies, fmt.Sprintf("v%x", volume), path[len(volume):])}
}

func (f file) child(name string) file {
	return fileAt(filepath.Join(f.name, name), filepath.Join(f.real, name))
}

func markOf(path string) string {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" { // file names ignore case there
		path = strings.ToLower(path)
	}
	return filepath.Join(marks, fmt.Sprintf("%x", sha256.Sum256([]byte(path))))
}

// isRemoved reports whether the real file is hidden. It stays hidden if the job creates a new one.
func (f file) isRemoved() bool {
	for path, last := f.real, ""; path != last && exists(marks); path, last = filepath.Dir(path), path {
		if exists(markOf(path)) {
			return true
		}
	}
	return false
}

func (f file) hide() error {
	if f.real == f.copy || !exists(f.real) {
		return nil
	}
	return errors.Join(os.MkdirAll(marks, 0o700), os.WriteFile(markOf(f.real), nil, 0o600))
}

// current returns the path to read. For a folder that is in both places it is the real one.
func (f file) current() string {
	info, err := os.Lstat(f.copy)
	if f.isRemoved() || err == nil && (!info.IsDir() || !exists(f.real)) {
		return f.copy
	}
	return f.real
}

// reporter returns a function that reports a change after it is made. It reports only the first change to
// a file, and none under a new entry of the temporary folder.
func (f file) reporter() func() {
	rest, isTemp := below(temp, f.real)
	top, _, _ := strings.Cut(rest, string(filepath.Separator))
	if f.real == f.copy || f.current() == f.copy && exists(f.copy) || isTemp && !exists(filepath.Join(temp, top)) {
		return func() {}
	}
	return func() { child.Blocked(tracer.StateWrite, f.name) }
}

// prepare copies the file to f.copy, creating its folder if the real folder exists.
func (f file) prepare() error {
	if f.real == f.copy || exists(f.copy) {
		return nil
	}
	if _, err := os.Stat(fileAt(f.name, filepath.Dir(f.real)).current() + string(filepath.Separator)); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(f.copy), 0o755); err != nil {
		return err
	}
	info, err := os.Stat(f.current())
	switch {
	case err != nil:
		return nil // there is nothing to copy
	case info.IsDir():
		return os.Mkdir(f.copy, 0o755)
	case !info.Mode().IsRegular(): // a device or a pipe may have no end
		return os.WriteFile(f.copy, nil, 0o600)
	}
	from, err := os.Open(f.real)
	if err != nil {
		return err
	}
	to, err := os.OpenFile(f.copy, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err == nil {
		_, err = io.Copy(to, from)
		err = errors.Join(err, to.Close())
	}
	return errors.Join(err, from.Close())
}

// prepareAll is like prepare, and also copies a folder's contents.
func (f file) prepareAll() error {
	err := f.prepare()
	entries, _ := f.list() // a file has none
	for _, entry := range entries {
		if err == nil && entry.IsDir() {
			err = f.child(entry.Name()).prepareAll()
		} else if err == nil {
			err = f.child(entry.Name()).prepare()
		}
	}
	return err
}

// change calls do with the path of the file's copy.
func (f file) change(op string, do func(path string) error) error {
	changing.Lock()
	defer changing.Unlock()
	report := f.reporter()
	err := f.prepare()
	if err == nil {
		err = do(f.copy)
	}
	if err == nil {
		report()
	}
	return f.named(op, err)
}

// named makes an error use the program's name for the file, which is the same in every schedule.
func (f file) named(op string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: f.name, Err: err}
}
