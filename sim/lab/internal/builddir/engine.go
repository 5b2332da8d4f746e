package builddir

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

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
	err := walkSource(module, func(name string) (err error) {
		if !strings.HasSuffix(name, "_test.go") {
			e[name], err = fs.ReadFile(module, name)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read the engine's source: %w", err)
	}
	return e, nil
}

// walkSource visits the Go files of the engine's packages.
func walkSource(module fs.FS, visit func(name string) error) error {
	walk := func(root string) error {
		return fs.WalkDir(module, root, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case !entry.IsDir() && path.Ext(name) == ".go":
				return visit(name)
			case entry.IsDir() && name != root && (root == "sim" && !strings.HasPrefix(name+"/", "sim/internal/") || entry.Name() == "testdata"):
				return fs.SkipDir
			}
			return nil
		})
	}
	return errors.Join(walk("sim"), walk("sim/memo"), walk("sim/lab/hook"), walk("tracer"))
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
		file := filepath.Join(dir, filepath.FromSlash(name))
		if got, err := os.ReadFile(file); err == nil && bytes.Equal(got, want) {
			continue
		}
		if err := WriteFile(file, want); err != nil {
			return err
		}
	}
	return walkSource(os.DirFS(dir), func(name string) error {
		if _, wanted := e[name]; wanted {
			return nil
		}
		return os.RemoveAll(filepath.Join(dir, filepath.FromSlash(name)))
	})
}

// WriteFile creates the file's folder, and writes the file atomically.
func WriteFile(file string, data []byte) error {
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
