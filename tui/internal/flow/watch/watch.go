// Package watch says when a file or a folder has been saved. It is told by the
// operating system, and never polls.
package watch

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// quiet is how long the disk must rest for a save to count as finished. One
// save is several changes, and between them the file may be empty or missing.
const quiet = 15 * time.Millisecond

// A Watcher watches folders and never files, because many editors save by
// renaming a new file over the old, and a watch would stay with the old one.
type Watcher struct {
	notify *fsnotify.Watcher
	// aim watches the folders, which a save may have changed, and returns the
	// test of whether a path in them matters.
	aim     func(*fsnotify.Watcher) (matters func(path string) bool, err error)
	matters func(path string) bool
}

// File watches one file, which need not exist, and what it links to.
func File(path string) (*Watcher, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	return start(aimAt(path))
}

// Files watches those that list names by absolute path, and asks it again after
// each change. A file that is missing from it is seen once it is made, if that is
// in the folder beside or in that of a file which was named before.
func Files(beside string, list func() []string) (*Watcher, error) {
	return start(func(notify *fsnotify.Watcher) (func(string) bool, error) {
		var each []func(string) bool
		for _, path := range list() {
			if matters, err := aimAt(path)(notify); err == nil {
				each = append(each, matters)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
		dir, err := filepath.EvalSymlinks(beside)
		if err != nil {
			return nil, err
		}
		return func(changed string) bool {
			return slices.ContainsFunc(each, func(matters func(string) bool) bool { return matters(changed) })
		}, notify.Add(dir)
	})
}

func aimAt(path string) func(*fsnotify.Watcher) (func(string) bool, error) {
	var target string
	return func(notify *fsnotify.Watcher) (func(string) bool, error) {
		dir, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil {
			return nil, err
		}
		name := filepath.Join(dir, filepath.Base(path))
		if resolved, err := filepath.EvalSymlinks(name); err == nil {
			target = resolved // one that is missing just now may be about to come back
		}
		matters := func(changed string) bool {
			return strings.EqualFold(changed, name) || strings.EqualFold(changed, target)
		}
		return matters, errors.Join(notify.Add(dir), notify.Add(filepath.Dir(cmp.Or(target, name))))
	}
}

// Tree watches all that is in a folder, or comes to be, except hidden files and
// editors' backups.
func Tree(root string) (*Watcher, error) {
	return start(func(notify *fsnotify.Watcher) (func(string) bool, error) {
		matters := func(path string) bool {
			name := filepath.Base(path)
			return path == root || !strings.HasPrefix(name, ".") && !strings.HasSuffix(name, "~")
		}
		return matters, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case !entry.IsDir():
			case !matters(path):
				return fs.SkipDir
			default:
				err = notify.Add(path)
			}
			if path != root && errors.Is(err, fs.ErrNotExist) {
				return nil // removed during the walk
			}
			return err
		})
	})
}

func start(aim func(*fsnotify.Watcher) (func(string) bool, error)) (*Watcher, error) {
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{notify: notify, aim: aim}
	if w.matters, err = aim(notify); err != nil {
		return nil, errors.Join(err, notify.Close())
	}
	return w, nil
}

// Wait returns when there has been a save since the last call, or since the
// watcher was made. After an error, the watcher is of no more use.
func (w *Watcher) Wait(ctx context.Context) error {
	var (
		rested <-chan time.Time
		saved  bool
		made   []string // which may matter, now that they are there
	)
	for {
		select {
		case event, open := <-w.notify.Events:
			if !open {
				return fsnotify.ErrClosed
			}
			if event.Op != fsnotify.Chmod && w.matters(event.Name) {
				rested, saved = time.After(quiet), true
			} else if event.Has(fsnotify.Create) {
				if made = append(made, event.Name); rested == nil {
					rested = time.After(quiet)
				}
			}
		case err, open := <-w.notify.Errors:
			if !open {
				return fsnotify.ErrClosed
			}
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				return err
			}
			rested, saved = time.After(quiet), true // a save may be among the events that were lost
		case <-rested:
			var err error
			if w.matters, err = w.aim(w.notify); err != nil || saved || slices.ContainsFunc(made, w.matters) {
				return err
			}
			rested, made = nil, nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Close ends the watch, and any [Watcher.Wait].
func (w *Watcher) Close() error { return w.notify.Close() }
