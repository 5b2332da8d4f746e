// Package builddir keeps the folders in which programs are built:
//
//	build/ENGINE/                     the engine, under a digest of its source
//	build/ENGINE/sim/programs/PID-N/  a slot: one program, while it is in use
//	build/ENGINE/built/KEY            the newest executables
//
// The engine's path is stable, so Go's build cache serves it. Several processes
// may share the folders without a lock, and any of it may be deleted.
package builddir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// Being below sim lets a program import the engine's internal packages.
var slotsFolder = filepath.Join("sim", "programs")

const builtFolder = "built"

// A Slot is a folder in the engine's module that nobody else uses or clears.
type Slot struct {
	Dir    string
	module string
}

// Take returns a new slot under home or, if that cannot be written to, under
// the folder for temporary files.
func Take(home string, engine Engine) (slot *Slot, err error) {
	if home != "" {
		if slot, err = takeUnder(home, engine); err == nil {
			return slot, nil
		}
	}
	spare, spareErr := spareHome()
	if spareErr == nil {
		if slot, spareErr = takeUnder(spare, engine); spareErr == nil {
			return slot, nil
		}
	}
	return nil, errors.Join(err, spareErr)
}

func takeUnder(home string, engine Engine) (*Slot, error) {
	module, err := filepath.Abs(filepath.Join(home, "build", engine.digest()))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(module, slotsFolder), 0o755); err != nil {
		return nil, err
	}
	// Go's cache would treat each path to the folder as a different engine.
	if resolved, err := filepath.EvalSymlinks(module); err == nil {
		module = resolved
	}
	dir, err := os.MkdirTemp(filepath.Join(module, slotsFolder), fmt.Sprint(os.Getpid(), "-"))
	if err != nil {
		return nil, err
	}
	slot := &Slot{dir, module}
	if err := engine.Mirror(module); err != nil {
		slot.Release()
		return nil, err
	}
	return slot, nil
}

// Executable returns the path that the program is to have.
func (s *Slot) Executable() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(s.Dir, "workflow.exe")
	}
	return filepath.Join(s.Dir, "workflow")
}

// Write adds a source file.
func (s *Slot) Write(name, text string) error {
	return os.WriteFile(filepath.Join(s.Dir, name), []byte(text), 0o600)
}

// Reuse fetches the executable that was kept under key, and reports whether
// there is one. It is a hard link, so clearing out the kept one does no harm.
func (s *Slot) Reuse(key string) bool {
	if os.Link(filepath.Join(s.module, builtFolder, key), s.Executable()) != nil {
		return false
	}
	_ = os.Chtimes(s.Executable(), time.Time{}, time.Now()) // to count as new
	return true
}

// Keep saves the executable for later slots, and deletes old ones. If that fails, as on a file system
// without hard links, they build their own.
func (s *Slot) Keep(key string) {
	built := filepath.Join(s.module, builtFolder)
	_ = os.MkdirAll(built, 0o755)
	_ = os.Link(s.Executable(), filepath.Join(built, key))
	sweep(s.module)
}

// Release deletes the slot. Anything left over is deleted by a later process.
func (s *Slot) Release() { _ = os.RemoveAll(s.Dir) }
