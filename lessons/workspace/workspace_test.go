package workspace

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"reentry/lessons"
	"reentry/lessons/disk"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContents(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func exercise(file, starter string) *lessons.Exercise {
	return &lessons.Exercise{ID: "gc/leak", Starter: lessons.Program{File: file, Source: starter}}
}

// These paths are a stored format: later versions must look in the same places.
func TestLayout(t *testing.T) {
	course, pack := In("home", &lessons.Course{}), In("home", &lessons.Course{Pack: "talk"})
	program := lessons.Program{File: "workflow.go"}
	for want, got := range map[string]File{
		"home/workspace/playground/gc/main/workflow.go":           course.Playground(lessons.Scenario{Name: "gc", Program: program}),
		"home/workspace/playground/gc/kept/workflow.go":           course.Playground(lessons.Scenario{Name: "gc/kept", Program: program}),
		"home/workspace/exercises/gc/leak/workflow.go":            course.Answer(exercise("workflow.go", "")),
		"home/workspace/packs/talk/exercises/gc/leak/workflow.js": pack.Answer(exercise("workflow.js", "")),
	} {
		if filepath.ToSlash(got.Path) != want || got.Exists() {
			t.Errorf("got %s, want %s and no file yet", got.Path, want)
		}
	}
}

func TestAnUpgradeKeepsTheLearnersWork(t *testing.T) {
	w := In(t.TempDir(), &lessons.Course{})
	f := w.Answer(exercise("workflow.go", "starter"))
	must(t, f.Create())
	wantContents(t, f.Path, "starter")
	must(t, disk.Replace(f.Path, []byte("mine")))
	for _, name := range []string{"workflow.go", "renamed.go"} {
		upgraded := w.Answer(exercise(name, "new starter"))
		must(t, upgraded.Create())
		wantContents(t, upgraded.Path, "mine")
	}
}

func TestEachResetKeepsACopy(t *testing.T) {
	f := In(t.TempDir(), &lessons.Course{}).Answer(exercise("workflow.go", "starter"))
	for range 2 { // missing, then untouched
		if kept, err := f.Reset(); kept != "" || err != nil {
			t.Errorf("with nothing to keep: %q, %v", kept, err)
		}
	}
	copies := map[string]string{}
	for _, work := range []string{"first try", "second try"} {
		must(t, disk.Replace(f.Path, []byte(work)))
		kept, err := f.Reset()
		must(t, err)
		copies[work] = kept
		wantContents(t, f.Path, "starter")
	}
	for work, kept := range copies {
		wantContents(t, kept, work)
	}
}

func TestWriteKeepsLinksAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has neither as Unix does")
	}
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target.go"), filepath.Join(dir, "link.go")
	must(t, os.WriteFile(target, []byte("old"), 0o600))
	must(t, os.Symlink(target, link))
	must(t, disk.Replace(link, []byte("new")))
	wantContents(t, target, "new")
	if info, _ := os.Stat(target); info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	folder := filepath.Join(dir, "folder")
	must(t, os.Mkdir(folder, 0o777))
	err := disk.Replace(folder, []byte("data"))
	if left, _ := os.ReadDir(dir); err == nil || len(left) != 1 {
		t.Errorf("got %v, and %v", err, left)
	}
}
