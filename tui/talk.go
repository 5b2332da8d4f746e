package tui

import (
	"context"
	"io"
	"path/filepath"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/lessons/workspace"

	"reentry/tui/internal/output/browser/wasm"
	"reentry/tui/internal/output/room"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/play"
	"reentry/tui/internal/screen/present"
	"reentry/tui/internal/screen/present/cue"
)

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
