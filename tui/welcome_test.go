package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reentry/lessons"
	"reentry/lessons/progress"
)

func launch(t *testing.T, home string) *sitting {
	s := newSitting(t, must(lessons.Load("", progress.Language(home))), home)
	return s.show(80, 24, s.app.firstScreens(s.env, nil, nil)...)
}

func TestFirstLaunchAsksOnce(t *testing.T) {
	t.Parallel()
	home, first := t.TempDir(), builtin().Lessons[0]
	s := launch(t, home)
	s.shows("Which language", "a  Go", "b  JavaScript")
	s.Press("b")
	s.Settle()
	s.shows(first.Title, ".js")
	s.lacks("Lessons")

	s = launch(t, home)
	s.shows("Core path", "Optional: ", "switch to Go")
	s.Press("J")
	s.shows("switch to JavaScript")
	if got := progress.Language(home); got != lessons.Go {
		t.Errorf("the language is %q", got)
	}
}

func TestLearnerWithProgressKeepsTheirPlace(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	store := progress.Open(home, builtin())
	store.Visit(must(builtin().Lesson("replay")), 2)
	if err := store.Save(); err != nil {
		t.Fatal(err)
	}
	launch(t, home).shows("enter resume")
}

func TestHiddenLines(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"pack.md":       "~~~pack\nversion: 1\nname: p\ntitle: P\n~~~\n~~~part\ntitle: A\nlessons: one\n~~~\n",
		"one/w.js":      strings.Repeat("// filler\n", 60) + "async function workflow(step) {}\n",
		"one/lesson.md": "~~~lesson\ntitle: T\n~~~\n~~~scenario\nfile: w.js\n~~~\n~~~beat\ncode: function\npanes: code\n~~~\nSee lines 2 and\n61, and line 99.",
	} {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o777)
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "~~~", "```")), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	app := newSitting(t, must(lessons.Load(dir, "")), t.TempDir()).app
	found := app.HiddenLines(t.Context(), app.Course.Lessons[0], app.Runner.Run)
	if len(found) != 2 || !strings.HasPrefix(found[0].Text, "line 2 ") || !strings.HasPrefix(found[1].Text, "line 99 ") {
		t.Errorf("got %v", found)
	}
}
