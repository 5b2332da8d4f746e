// Package builddir keeps the folders in which programs are built:
//
//	build/ENGINE/                     the engine, under a digest of its source
//	build/ENGINE/sim/programs/PID-N/  one program, while it is compiled
//	build/ENGINE/built/KEY.exe        the executables that were used last
//
// The engine's path is stable, so Go's build cache serves it. Several processes
// may share the folders without a lock, and any of it may be deleted.
package builddir

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	programs = "sim/programs" // being below sim lets a program import the engine's internal packages
	maxBuilt = 12             // executables, of about 3 MB each
	inUseFor = time.Hour      // another process may still need what was used more recently than this
)

// A Dir is the folder of one version of the engine.
type Dir string

// Open creates the engine's folder under home or, if that can't be written to, in the user's cache folder.
func Open(home string, engine Engine) (Dir, error) {
	if home != "" {
		if dir, err := openUnder(home, engine); err == nil {
			return dir, nil
		}
	}
	caches, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return openUnder(filepath.Join(caches, "reentry"), engine)
}

func openUnder(home string, engine Engine) (Dir, error) {
	dir, err := filepath.Abs(filepath.Join(home, "build", engine.digest()))
	if err != nil {
		return "", err
	}
	if err := errors.Join(os.MkdirAll(filepath.Join(dir, programs), 0o755), touch(filepath.Join(dir, programs))); err != nil {
		return "", err
	}
	dir, err = filepath.EvalSymlinks(dir) // Go's cache would treat each path to the folder as a different engine
	return Dir(dir), err
}

// touch marks a file as just used.
func touch(path string) error { return os.Chtimes(path, time.Time{}, time.Now()) }

// Executable returns the path of the executable with this key, and whether it has been built.
func (d Dir) Executable(key string) (path string, built bool) {
	path = filepath.Join(string(d), "built", key+".exe")
	return path, touch(path) == nil
}

// Draft creates a folder to compile a program in. The caller removes it.
func (d Dir) Draft() (string, error) {
	return os.MkdirTemp(filepath.Join(string(d), programs), fmt.Sprint(os.Getpid(), "-"))
}

// Keep moves a new executable into place, and deletes what is no longer used. What can't be deleted is
// tried again the next time.
func (d Dir) Keep(key, executable string) error {
	dir, builds := string(d), filepath.Dir(string(d))
	for _, path := range slices.Concat(unused(dir, "built/*", maxBuilt), unused(dir, programs+"/*", 0)) {
		_ = os.RemoveAll(path)
	}
	for _, path := range unused(builds, strings.Repeat("[0-9a-f]", 12)+"/"+programs, 1) {
		_ = os.RemoveAll(filepath.Join(path, "..", ".."))
	}
	path, built := d.Executable(key)
	if built { // by another process, which may be running it
		return nil
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.Rename(executable, path))
}

// unused returns the paths under dir that match pattern, apart from the newest few and those in use.
func unused(dir, pattern string, newest int) []string {
	names, _ := fs.Glob(os.DirFS(dir), pattern) // the pattern is valid
	used := map[string]time.Time{}
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
			used[filepath.Join(dir, name)] = info.ModTime()
		}
	}
	paths := slices.SortedFunc(maps.Keys(used), func(a, b string) int { return used[b].Compare(used[a]) })
	return slices.DeleteFunc(paths[min(newest, len(paths)):], func(path string) bool { return time.Since(used[path]) < inUseFor })
}

// GoVersion is the oldest Go that builds the engine.
const GoVersion = "1.26.0"

// An Engine is a module with no dependencies, by the path of each file.
type Engine map[string][]byte

// ReadEngine takes from the project's source what a workflow is built against.
func ReadEngine(module fs.FS) (Engine, error) {
	e := Engine{"go.mod": []byte("module reentry\n\ngo " + GoVersion + "\n")}
	if module == nil {
		return nil, errors.New("this program does not carry the engine's source")
	}
	for _, name := range sourceIn(module) {
		data, err := fs.ReadFile(module, name)
		if err != nil {
			return nil, fmt.Errorf("cannot read the engine's source: %w", err)
		}
		e[name] = data
	}
	return e, nil
}

// sourceIn lists the Go files of the engine's packages.
func sourceIn(module fs.FS) (names []string) {
	for _, folder := range []string{"sim", "sim/internal/*", "sim/internal/*/*", "sim/memo", "sim/mock", "sim/lab/hook", "sim/lab/hook/*", "tracer", "tracer/textfile"} {
		found, _ := fs.Glob(module, folder+"/*.go") // the pattern is valid
		names = append(names, found...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") })
}

func (e Engine) digest() string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(e)) {
		_, _ = fmt.Fprintf(sum, "%s %d %s", name, len(e[name]), e[name])
	}
	return fmt.Sprintf("%.6x", sum.Sum(nil))
}

// Mirror copies the engine to dir. It writes only the files that differ, each atomically, so a build that
// is using dir is not disturbed.
func (e Engine) Mirror(dir string) error {
	for name, want := range e {
		if err := WriteFile(filepath.Join(dir, name), want); err != nil {
			return err
		}
	}
	var err error
	for _, name := range sourceIn(os.DirFS(dir)) {
		if _, wanted := e[name]; !wanted {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
		}
	}
	return err
}

// WriteFile creates the file's folder and, unless the file already has this data, writes it atomically.
func WriteFile(file string, data []byte) error {
	if old, err := os.ReadFile(file); err == nil && bytes.Equal(old, data) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(file), ".draft-*")
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), file)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return err
}
