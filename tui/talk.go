package tui

import (
	"context"
	"path/filepath"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/lessons/workspace"
	"reentry/tui/internal/play"
	"reentry/tui/internal/present"
	"reentry/tui/internal/present/cue"
	"reentry/tui/internal/screen"
)

// Present gives a talk, from its beginning or else from a lesson. The teacher's
// own progress and answers are neither read nor changed.
func (a App) Present(ctx context.Context, agenda lessons.Agenda, first *lessons.Lesson) error {
	notes, err := cue.Serve(a.cueFolder())
	if err == nil {
		defer notes.Close()
	} else {
		a.Farewell("The talk ran without speaker notes: " + err.Error())
	}
	return screen.Run(ctx, a.Look, func(work *screen.Work) ([]screen.Screen, error) {
		talk := present.Talk{Course: a.Course, Agenda: agenda, First: first}
		return []screen.Screen{present.New(lessonEnv(a.stageEnv(work)), talk, notes)}, nil
	})
}

// stageEnv keeps what is typed in front of a room apart from the teacher's own work.
func (a App) stageEnv(work *screen.Work) play.Env {
	env := a.env(work, progress.Open("", a.Course))
	env.Workspace = workspace.In(filepath.Join(a.Runner.Lab.Home, "stage"), a.Course)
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

func (a App) cueFolder() string { return filepath.Join(a.Runner.Lab.Home, "cues") }
