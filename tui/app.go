// Package tui is the interactive app: the course, the trace viewer, the
// playground and presenter mode. Each of its calls takes over the terminal,
// returns when the user quits or the context ends, and leaves the terminal as it
// found it.
package tui

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/lessons/workspace"
	"reentry/tracer"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/flow/watch"
	"reentry/tui/internal/output/browser/wasm"
	"reentry/tui/internal/output/room"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/course"
	"reentry/tui/internal/screen/lesson"
	"reentry/tui/internal/screen/play"
	"reentry/tui/internal/screen/present"
	"reentry/tui/internal/screen/present/cue"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/timeline"
)

// An App is a course, and how to run and show it.
type App struct {
	Course *lessons.Course
	Runner runner.Runner // the learner's progress and files are kept under its Lab.Home
	Look   screen.Look

	// Farewell takes a message to print after the terminal has been restored.
	Farewell func(string)
}

// Learn opens the map of the course, and over it a lesson unless that is nil. A new learner
// is asked for their language, and starts in the first lesson. A pack is loaded again whenever it is saved.
func (a App) Learn(ctx context.Context, first *lessons.Lesson) error {
	reloader, stop := reloaderOf(a.Course, func() lessons.Language {
		return cmp.Or(progress.Language(a.Runner.Lab.Home), a.Course.Language) // the map can switch it
	})
	defer stop()
	return a.study(ctx, func(env play.Env) ([]screen.Screen, error) { return a.firstScreens(env, first, reloader), nil })
}

// Play opens a file in the playground or, with no path, the learner's own.
func (a App) Play(ctx context.Context, path string) error {
	return a.study(ctx, func(env play.Env) ([]screen.Screen, error) {
		file, err := play.File(env, path)
		return []screen.Screen{file}, err
	})
}

// Exercise opens an exercise in the language of e if that was chosen, or else in the one that suits the learner.
func (a App) Exercise(ctx context.Context, e *lessons.Exercise, chosen bool) error {
	open := play.Resume
	if chosen {
		open = play.Exercise
	}
	return a.study(ctx, func(env play.Env) ([]screen.Screen, error) {
		alone := env // no lesson or map is open beneath this exercise
		alone.Lesson = func(l *lessons.Lesson) screen.Next { return screen.Replace(lesson.New(env, a.Course, l)) }
		return []screen.Screen{open(alone, e)}, nil
	})
}

// View steps through a trace. It uses only the app's Look.
func (a App) View(ctx context.Context, title string, t *tracer.Trace) error {
	return screen.Run(ctx, a.Look, func(*screen.Work) ([]screen.Screen, error) {
		return []screen.Screen{stepper.NewViewer(title, timeline.New(t))}, nil
	})
}

// study runs screens that keep the learner's progress.
func (a App) study(ctx context.Context, open func(play.Env) ([]screen.Screen, error)) error {
	store := progress.Open(a.Runner.Lab.Home, a.Course)
	// If progress can't be saved, the screens have already shown a warning.
	defer store.Save() //nolint:errcheck
	return screen.Run(ctx, a.Look, func(work *screen.Work) ([]screen.Screen, error) { return open(a.env(work, store)) })
}

func (a App) env(work *screen.Work, store *progress.Store) play.Env {
	return play.Env{
		Desk: practice.Desk{Runner: a.Runner, Workspace: workspace.In(a.Runner.Lab.Home, a.Course), Progress: store},
		Work: work, Farewell: a.Farewell,
		Lesson: func(l *lessons.Lesson) screen.Next { return screen.Pop(lesson.LeaveMsg{To: l}) },
	}
}

func (a App) firstScreens(env play.Env, first *lessons.Lesson, reloader lesson.Reloader) []screen.Screen {
	switch {
	case first != nil || !env.Progress.Newcomer() || !a.Course.Bilingual():
		return a.courseScreens(env, first, reloader)
	case a.Course.Language != "":
		return a.courseScreens(env, a.Course.Lessons[0], reloader)
	}
	courseMap := course.New(env, a.Course, reloader)
	return []screen.Screen{courseMap, courseMap.Welcome()}
}

func (a App) courseScreens(env play.Env, first *lessons.Lesson, reloader lesson.Reloader) []screen.Screen {
	screens := []screen.Screen{course.New(env, a.Course, reloader)}
	if first != nil {
		screens = append(screens, lesson.New(env, a.Course, first))
	}
	return screens
}

// reloaderOf watches a pack until stop is called. The built-in course has no reloader.
func reloaderOf(c *lessons.Course, language func() lessons.Language) (reloader lesson.Reloader, stop func()) {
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

// Present gives a talk, from its beginning or from its first lesson. The teacher's
// own progress and answers are neither read nor changed. A pack is loaded again
// whenever it is saved.
func (a App) Present(ctx context.Context, talk present.Talk) error {
	reloader, stop := reloaderOf(a.Course, func() lessons.Language { return a.Course.Language })
	defer stop()
	talk.Course, talk.Reloader = a.Course, reloader
	talk.Bookmark = a.bookmark(talk)
	defer func() {
		if err := talk.Bookmark.Save(); err != nil {
			a.Farewell("The talk's place was not saved: " + err.Error())
		}
	}()
	notes, err := cue.Serve(a.cueFolder())
	if err == nil {
		defer notes.Close()
	} else {
		a.Farewell("The talk ran without speaker notes: " + err.Error())
	}
	return screen.Run(ctx, a.Look, func(work *screen.Work) ([]screen.Screen, error) {
		return present.New(a.stageEnv(work), talk, notes).Screens(), nil
	})
}

// OpenRoom opens a talk's room, with the address and the votes that it had before a restart.
func (a App) OpenRoom(talk present.Talk, address string) (*room.Room, error) {
	engine := func(ctx context.Context) ([]byte, error) { return wasm.Script(ctx, a.Runner.Lab.Home, io.Discard) }
	r, err := room.Open(address, a.bookmark(talk).Room(), engine)
	if err == nil && talk.HasExercises() {
		r.BuildEngine()
	}
	return r, err
}

func (a App) bookmark(talk present.Talk) *progress.Bookmark {
	return progress.OpenBookmark(filepath.Join(a.stageFolder(), "talks"), a.Course, talk.Agenda.Name)
}

// stageEnv keeps what is typed in front of a room separate from the teacher's own work.
func (a App) stageEnv(work *screen.Work) play.Env {
	env := a.env(work, progress.Open("", a.Course))
	env.Workspace = workspace.In(a.stageFolder(), a.Course)
	return env
}

// Notes follows a talk that is given in another terminal. It uses no course.
func (a App) Notes(ctx context.Context) error {
	follower, err := cue.Follow(a.cueFolder())
	if err != nil {
		return err
	}
	defer follower.Close()
	return screen.Run(ctx, a.Look, func(work *screen.Work) ([]screen.Screen, error) {
		return []screen.Screen{present.NewNotes(work, follower)}, nil
	})
}

func (a App) stageFolder() string { return filepath.Join(a.Runner.Lab.Home, "stage") }

func (a App) cueFolder() string { return filepath.Join(a.Runner.Lab.Home, "cues") }
