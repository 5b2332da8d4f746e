package tui

import (
	"os"
	"strings"
	"sync"
	"testing"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/sim/lab"
	"reentry/sim/testkit/testbin"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/play"
	"reentry/tui/internal/testkit/browsertest"
	"reentry/tui/internal/testkit/harness"
)

func TestMain(m *testing.M) {
	defer browsertest.Close()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var builtin = sync.OnceValue(func() *lessons.Course { return must(lessons.Load("", "")) })

// sample is a course of two short lessons.
func sample() *lessons.Course { return must(lessons.Load("testdata/pack", "")) }

// A sitting is the app without a terminal. Its runs are made by the real binary.
type sitting struct {
	*harness.Driver
	t   testing.TB
	app App
	env play.Env
}

func newSitting(t testing.TB, c *lessons.Course, home string) *sitting {
	app := App{
		Course: c, Farewell: func(string) {},
		Runner: runner.Runner{Lab: lab.Lab{Engine: os.DirFS(testbin.Root()), Home: home, Self: harness.Binary(t)}},
	}
	env := app.env(screen.NewWork(t.Context()), progress.Open(home, c))
	env.NoWatch = true
	t.Cleanup(env.Work.Stop)
	return &sitting{t: t, app: app, env: env}
}

func (s *sitting) show(width, height int, screens ...screen.Screen) *sitting {
	stack := screen.NewStack(s.app.Look, screens...)
	s.t.Cleanup(stack.Close)
	s.Driver = harness.Drive(s.t, stack, width, height)
	return s
}

// open shows a lesson at 80x24 or, with no ID, the map. It waits for nothing.
func (s *sitting) open(id string) *sitting {
	var first *lessons.Lesson
	if id != "" {
		first = must(s.app.Course.Lesson(id))
	}
	return s.show(80, 24, s.app.courseScreens(s.env, first, nil)...)
}

// learn opens a lesson as a new learner, and waits for its run.
func learn(t testing.TB, c *lessons.Course, id string) *sitting {
	s := newSitting(t, c, t.TempDir()).open(id)
	s.Settle()
	return s
}

// choose picks from the menu on show, and waits for all that it starts.
func (s *sitting) choose(text string) {
	s.t.Helper()
	s.Click(text)
	s.Settle()
}

func (s *sitting) shows(texts ...string) {
	s.t.Helper()
	shown := s.Screen()
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			s.t.Fatalf("the screen does not show %q:\n%s", text, shown)
		}
	}
}

func (s *sitting) lacks(texts ...string) {
	s.t.Helper()
	shown := s.Screen()
	for _, text := range texts {
		if strings.Contains(shown, text) {
			s.t.Fatalf("the screen shows %q:\n%s", text, shown)
		}
	}
}
