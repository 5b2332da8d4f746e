package lessons

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// sample returns a copy of the version 1 pack, for a test to change.
func sample(t testing.TB) fstest.MapFS {
	t.Helper()
	files, disk := fstest.MapFS{}, os.DirFS("testdata/v1")
	err := fs.WalkDir(disk, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = &fstest.MapFile{}
			files[name].Data, err = fs.ReadFile(disk, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// The sample's files.
const (
	partFile     = "parts/1-only.md"
	agendaFile   = "agendas/short.md"
	lessonFile   = "order/lesson.md"
	exerciseFile = "order/exercises/mend/exercise.md"
)

// A fault is one edit to the sample, and the start of a problem that it causes.
type fault struct{ file, old, new, want string }

func (f fault) apply(t *testing.T) fstest.MapFS {
	t.Helper()
	files := sample(t)
	before := string(files[f.file].Data)
	if !strings.Contains(before, f.old) {
		t.Fatalf("%s has no %q", f.file, f.old)
	}
	files[f.file].Data = []byte(strings.Replace(before, f.old, f.new, 1))
	return files
}

func wantProblem(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), want) {
		t.Errorf("want a problem with\n%s\ngot\n%v", want, err)
	}
}

func mustLoad(t testing.TB, files fs.FS) *Course {
	t.Helper()
	c, err := load(files, "", false)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// onDisk writes files to a new folder.
func onDisk(t *testing.T, files fs.FS) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "pack")
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func load(fsys fs.FS, dir string, compiled bool) (*Course, error) {
	return loadWith(loader{fsys: fsys, dir: dir, compiled: compiled})
}
