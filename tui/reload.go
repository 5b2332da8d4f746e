package tui

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"reentry/lessons"
	"reentry/tui/internal/flow/watch"
	"reentry/tui/internal/screen/course"
	"reentry/tui/internal/screen/lesson"
)

// reloaderOf watches a pack until stop is called. The built-in course has no reloader.
func reloaderOf(c *lessons.Course, language func() lessons.Language) (reloader course.Reloader, stop func()) {
	if c.Dir == "" {
		return nil, func() {}
	}
	watcher, err := watch.Tree(c.Dir)
	if err != nil {
		return func(context.Context) (lesson.ReloadMsg, error) { return lesson.ReloadMsg{}, err }, func() {}
	}
	reloader = func(ctx context.Context) (lesson.ReloadMsg, error) {
		if err := watcher.Wait(ctx); err != nil {
			return lesson.ReloadMsg{}, err
		}
		saved, err := lessons.Load(c.Dir, language())
		if err != nil { // the folder's path would take up the line
			err = errors.New(strings.ReplaceAll(err.Error(), c.Dir+string(filepath.Separator), ""))
		}
		return lesson.ReloadMsg{Course: saved, Err: err}, nil
	}
	return reloader, func() { _ = watcher.Close() }
}
