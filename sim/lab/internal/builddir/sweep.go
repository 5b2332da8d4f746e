package builddir

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	maxBuilt     = 12             // executables, of about 3 MB each
	maxEngineAge = 24 * time.Hour // how long another version's engine is kept unused
)

var engineName = regexp.MustCompile(`^[0-9a-f]{12}$`)

// sweep deletes what nobody needs. Errors are dropped: the next sweep tries again.
func sweep(module string) {
	sweepBuilt(filepath.Join(module, builtFolder))
	root := filepath.Dir(module)
	engines, _ := os.ReadDir(root)
	for _, engine := range engines {
		slots := filepath.Join(root, engine.Name(), slotsFolder)
		info, err := os.Stat(slots) // it changes with each slot that is taken
		if err != nil || !engineName.MatchString(engine.Name()) {
			continue
		}
		if inUse := sweepSlots(slots); !inUse && time.Since(info.ModTime()) > maxEngineAge {
			_ = os.RemoveAll(filepath.Join(root, engine.Name()))
		}
	}
}

func sweepBuilt(dir string) {
	entries, _ := os.ReadDir(dir)
	var files []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range files[min(maxBuilt, len(files)):] {
		_ = os.Remove(filepath.Join(dir, old.Name()))
	}
}

// sweepSlots deletes the slots of processes that were killed.
func sweepSlots(dir string) (inUse bool) {
	slots, _ := os.ReadDir(dir)
	for _, slot := range slots {
		owner, _, _ := strings.Cut(slot.Name(), "-")
		if pid, err := strconv.Atoi(owner); err == nil && isAlive(pid) {
			inUse = true
		} else {
			_ = os.RemoveAll(filepath.Join(dir, slot.Name()))
		}
	}
	return inUse
}

func isAlive(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
