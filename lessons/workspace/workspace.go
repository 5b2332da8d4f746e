// Package workspace keeps the learner's own files: their copies of lessons'
// programs, and their answers to exercises.
//
//	workspace/playground/LESSON/SCENARIO/workflow.go
//	workspace/exercises/LESSON/NAME/workflow.go   and workflow.js, if both are begun
//	workspace/packs/PACK/…   the same two, for each pack
//
// A file is found by those names alone, so it outlasts any change to the
// lesson. Each Go file has a folder to itself, as Go's tools expect.
package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"reentry/lessons"
	"reentry/lessons/disk"
)

// A Workspace is the learner's folder, as one course sees it.
type Workspace struct {
	Root   string // shared by all courses; the folder to make a Go module of
	Course *lessons.Course

	dir string
}

// RootIn returns the Root of the workspaces under home.
func RootIn(home string) string { return filepath.Join(home, "workspace") }

// In returns the workspace under home. It creates nothing.
func In(home string, c *lessons.Course) Workspace {
	root := RootIn(home)
	if c.Pack == "" {
		return Workspace{root, c, root}
	}
	return Workspace{root, c, filepath.Join(root, "packs", c.Pack)}
}

// Playground returns the learner's copy of a scenario's program.
func (w Workspace) Playground(s lessons.Scenario) File {
	name := s.Name
	if !strings.Contains(name, "/") {
		name += "/main"
	}
	return w.file("playground", name, s.Program)
}

// Answer returns the learner's answer to an exercise.
func (w Workspace) Answer(e *lessons.Exercise) File { return w.file("exercises", e.ID, e.Starter) }

// Carry keeps an answer that has passed, if the next exercise continues from it.
func (w Workspace) Carry(e *lessons.Exercise, source string) error {
	all := w.Course.Exercises()
	next := slices.IndexFunc(all, func(other *lessons.Exercise) bool { return other.ID == e.ID }) + 1
	if next == 0 || next == len(all) {
		return nil
	}
	version := all[next].In(e.Language())
	if version == nil || !version.Continues {
		return nil
	}
	f := w.Answer(version)
	if f.Carried() == source {
		return nil
	}
	return f.locked(func() error { return disk.Replace(f.carriedPath(), []byte(source)) })
}

func (w Workspace) file(kind, name string, starter lessons.Program) File {
	dir := filepath.Join(w.dir, kind, filepath.FromSlash(name))
	f := File{Path: filepath.Join(dir, starter.File), Starter: starter.Source, root: w.Root}
	if f.Exists() {
		return f
	}
	// An upgrade may have renamed the starter since the learner began.
	entries, _ := os.ReadDir(dir) // Create reports an unusable folder
	for _, entry := range entries {
		other := entry.Name()
		if strings.EqualFold(filepath.Ext(other), filepath.Ext(starter.File)) && !strings.HasPrefix(other, ".") {
			f.Path = filepath.Join(dir, other)
			break
		}
	}
	return f
}

// A File is one of the learner's programs, which need not exist yet.
type File struct {
	Path    string
	Starter string // what it holds after a reset, and at first unless an answer was carried to it

	root string
}

// Exists reports whether the learner has the file.
func (f File) Exists() bool {
	_, err := os.Lstat(f.Path)
	return err == nil
}

// Edited reports whether the learner has the file, and has changed it.
func (f File) Edited() bool {
	held, err := os.ReadFile(f.Path)
	return err == nil && string(held) != f.Starter
}

// Saved returns when the file was last written, or the zero time.
func (f File) Saved() time.Time {
	info, err := os.Stat(f.Path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// carriedPath is hidden, so that Go's tools ignore it.
func (f File) carriedPath() string {
	return filepath.Join(filepath.Dir(f.Path), ".carried"+filepath.Ext(f.Path))
}

// Carried returns the learner's passing answer to the exercise that this one continues, or "".
func (f File) Carried() string {
	source, _ := os.ReadFile(f.carriedPath()) // without it, the starter is used
	return string(source)
}

// unstarted reports whether the file is missing, or is an unedited starter from before an answer was carried to it.
func (f File) unstarted() bool {
	carried, err := os.Stat(f.carriedPath())
	held, _ := os.ReadFile(f.Path)
	return !f.Exists() || err == nil && carried.ModTime().After(f.Saved()) && string(held) == f.Starter
}

// Create writes the carried answer or else the starter, unless the learner has started the file.
func (f File) Create() error {
	if !f.unstarted() { // which needs no lock, and so works in a read-only home
		return nil
	}
	return f.locked(func() error {
		if !f.unstarted() {
			return nil
		}
		return disk.Replace(f.Path, []byte(cmp.Or(f.Carried(), f.Starter)))
	})
}

// Reset puts the starter back. If the file held anything else, that is kept
// beside it, under the path that Reset returns.
func (f File) Reset() (kept string, err error) {
	err = f.locked(func() error {
		switch held, err := os.ReadFile(f.Path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case string(held) != f.Starter:
			if kept, err = disk.Keep(f.Path, "bak", held); err != nil {
				return err
			}
		}
		return disk.Replace(f.Path, []byte(f.Starter))
	})
	return kept, err
}

func (f File) locked(change func() error) error {
	unlock, err := disk.Lock(f.root)
	if err != nil {
		return err
	}
	defer unlock()
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o777); err != nil {
		return err
	}
	return change()
}
