// Package watch reports when a file or a folder has been saved. It uses the
// operating system's notifications, and never polls.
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

// quiet is how long there must be no change before a save counts as finished. One
// save is several changes, and between them the file may be empty or missing.
const quiet = 15 * time.Millisecond

// A Watcher watches folders and never files, because many editors save by
// renaming a new file over the old, and a watch would stay with the old one.
type Watcher struct {
	notify *fsnotify.Watcher
	// subscribe watches the folders, which a save may have changed, and returns a
	// function that reports whether a path in them matters.
	subscribe func(*fsnotify.Watcher) (matters func(path string) bool, err error)
	matters   func(path string) bool
}

// Files watches the absolute paths that list returns, which need not exist, and what they link to.
// It calls list again after each change. A new file is detected if it is created in the folder
// beside, or in the folder of a file that was listed before.
func Files(beside string, list func() []string) (*Watcher, error) {
	return start(func(notify *fsnotify.Watcher) (func(string) bool, error) {
		var watched []string
		for _, path := range list() {
			target, err := filepath.EvalSymlinks(path)
			if missing, ok := errors.AsType[*fs.PathError](err); ok {
				target = missing.Path // an editor may be replacing it
			}
			for _, name := range []string{path, cmp.Or(target, path)} {
				dir, err := addFolder(notify, filepath.Dir(name))
				if err != nil && !errors.Is(err, fs.ErrNotExist) {
					return nil, err
				}
				watched = append(watched, filepath.Join(dir, filepath.Base(name)))
			}
		}
		_, err := addFolder(notify, beside)
		return func(changed string) bool {
			return slices.ContainsFunc(watched, func(name string) bool { return strings.EqualFold(changed, name) })
		}, err
	})
}

// addFolder watches a folder, and returns the name that its events will have.
func addFolder(notify *fsnotify.Watcher, dir string) (string, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	return dir, notify.Add(dir)
}

// Tree watches everything in a folder, including new files, except hidden files and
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

func start(subscribe func(*fsnotify.Watcher) (func(string) bool, error)) (*Watcher, error) {
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{notify: notify, subscribe: subscribe}
	if w.matters, err = subscribe(notify); err != nil {
		return nil, errors.Join(err, notify.Close())
	}
	return w, nil
}

// Wait returns when there has been a save since the last call, or since the
// watcher was made. After an error, the watcher cannot be used again.
func (w *Watcher) Wait(ctx context.Context) error {
	var (
		settled <-chan time.Time
		saved   bool
		made    []string // new files, which may matter once the folders are read again
	)
	for {
		select {
		case event, open := <-w.notify.Events:
			if !open {
				return fsnotify.ErrClosed
			}
			if event.Op != fsnotify.Chmod && w.matters(event.Name) {
				settled, saved = time.After(quiet), true
			} else if event.Has(fsnotify.Create) {
				if made = append(made, event.Name); settled == nil {
					settled = time.After(quiet)
				}
			}
		case err, open := <-w.notify.Errors:
			if !open {
				return fsnotify.ErrClosed
			}
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				return err
			}
			settled, saved = time.After(quiet), true // a save may be among the events that were lost
		case <-settled:
			var err error
			if w.matters, err = w.subscribe(w.notify); err != nil || saved || slices.ContainsFunc(made, w.matters) {
				return err
			}
			settled, made = nil, nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Close ends the watch, and any [Watcher.Wait].
func (w *Watcher) Close() error { return w.notify.Close() }
