package cli

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"reentry/lessons"
	"reentry/lessons/disk"
	"reentry/lessons/workspace"
	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/sim/testkit/testbin"
	"reentry/tui"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/testkit/harness"
)

func builtin(t *testing.T) *lessons.Course {
	t.Helper()
	c, err := lessons.Load("", "")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// Every beat, figure and answer key is borne out by a run, every starter and
// wrong answer fails, and every solution passes.
func TestTheCoursePassesItsOwnCheck(t *testing.T) {
	sweep.Only(t)
	for _, l := range builtin(t).Lessons {
		t.Run(l.ID, func(t *testing.T) {
			t.Parallel()
			if out, err := harness.WithGo(t, "pack", "check", "--lesson", l.ID, "--timeout", "2m").CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

// That lesson quotes the engine's source, so a change there breaks it first.
func TestTheBeatsOfReplayAreTrue(t *testing.T) {
	t.Parallel()
	c := builtin(t)
	if err := keepLessons(c, []string{"replay"}); err != nil {
		t.Fatal(err)
	}
	c.Lessons[0].Exercises = nil // each answer in Go would need a build
	r := runner.Runner{Lab: lab.Lab{Engine: os.DirFS(testbin.Root()), Self: harness.Binary(t)}, Limits: lab.Limits{Time: 2 * time.Minute}}
	if err := lessons.Check(t.Context(), c, r.Run, r.Verify, tui.App{Course: c, Runner: r}.HiddenLines); err != nil {
		t.Error(err)
	}
}

func TestTheCourseIsWhole(t *testing.T) {
	c := builtin(t)
	for _, l := range c.Lessons {
		if !slices.ContainsFunc(l.Beats, func(b lessons.Beat) bool { return b.Ask != nil }) {
			t.Errorf("%s has no prediction", l.ID)
		}
		if !slices.ContainsFunc(l.Beats, func(b lessons.Beat) bool { return b.Notes.Fill(nil) != "" }) {
			t.Errorf("%s has no speaker's notes", l.ID)
		}
	}
	if len(c.Exercises()) < 8 {
		t.Errorf("there are only %d exercises", len(c.Exercises()))
	}
	for _, e := range c.Exercises() {
		for _, v := range e.Versions() {
			if len(v.Wrong) == 0 || len(v.Hints) < 2 {
				t.Errorf("%s in %s has %d wrong answers and %d hints; want one and two at least", v.ID, v.Language(), len(v.Wrong), len(v.Hints))
			}
		}
	}
	if ids := needingGo(c); len(ids) > 0 {
		t.Errorf("the README says that no exercise needs Go, and these do: %v", ids)
	}
}

// Scripts and stored progress use these names. The course's own check runs them.
func TestEveryReleasedNameIsStillThere(t *testing.T) {
	c := builtin(t)
	names := func(file string) []string {
		data, err := os.ReadFile(filepath.Join("testdata", "released", file))
		if err != nil {
			t.Fatal(err)
		}
		return strings.Fields(string(data))
	}
	for _, name := range names("scenarios.txt") {
		if s, err := c.Scenario(name); err != nil || s.Name != name {
			t.Errorf("the scenario %s is gone: %v", name, err)
		}
	}
	for _, id := range names("exercises.txt") {
		if e, err := c.Exercise(id); err != nil || e.ID != id {
			t.Errorf("the exercise %s is gone: %v", id, err)
		}
	}
}

func TestNoScenarioNeedsGo(t *testing.T) {
	for _, l := range builtin(t).Lessons {
		for _, s := range l.Scenarios {
			for _, p := range []lessons.Program{s.Program, s.Newest()} {
				if filepath.Ext(p.File) == ".go" && p.Builtin == "" {
					t.Errorf("%s needs the go tool for %s", s.Name, p.Path)
				}
			}
		}
	}
}

func TestPlainModeReadsOutTheWholeCourse(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	cmd := harness.Command(t, "--plain")
	cmd.Stdin = strings.NewReader(strings.Repeat("\r\n", 1000))
	out, err := cmd.Output()
	if err != nil || !bytes.Contains(out, []byte("That was the last lesson.")) {
		t.Fatalf("%v, after\n%s", err, out[max(len(out)-1000, 0):])
	}
	beats, named, marker := 0, 0, regexp.MustCompile(`[\x{25a0}-\x{25ff}]`)
	for _, l := range builtin(t).Lessons {
		beats += len(l.Beats)
		for _, b := range l.Beats {
			named += len(marker.FindAllString(b.Prose.Fill(nil), -1))
		}
	}
	if found := marker.FindAll(out, -1); len(found) > named {
		t.Errorf("it wrote the markers %s, and the lessons' text names only %d", found, named)
	}
	if told := bytes.Count(out, []byte("\nBeat ")); told != beats {
		t.Errorf("it told %d of %d beats", told, beats)
	}
	if found := regexp.MustCompile(`[\x00-\x09\x0b-\x1f\x{2500}-\x{259f}]|could not be run|Trust the run`).Find(out); found != nil {
		t.Errorf("it wrote %q", found)
	}
}

// These exercises once had another starter, which a learner's saved answer may be
// built on. testdata/released has its solution and wrong answers. The other
// exercises' released solutions are still their solutions.
func TestAnswersToAnEarlierStarterAreStillJudged(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	answers, err := filepath.Glob("testdata/released/*/*/*.go")
	if err != nil || len(answers) == 0 {
		t.Fatal("there are no answers:", err)
	}
	course, home := builtin(t), harness.NewHome(t)
	slices.Reverse(answers) // the wrong ones first, since a pass would stand
	for _, answer := range answers {
		e, err := course.Exercise(filepath.Base(filepath.Dir(answer)))
		if err != nil {
			t.Fatal(err)
		}
		source, err := os.ReadFile(answer)
		file := workspace.In(home, course).Answer(e)
		if err := errors.Join(err, file.Create(), disk.Replace(file.Path, source)); err != nil {
			t.Fatal(err)
		}
		check := harness.WithGo(t, "check", e.ID, "--timeout", "2m")
		check.Env = append(check.Env, "REENTRY_HOME="+home)
		want := "FAIL "
		if filepath.Base(answer) == "solution.go" {
			want = "pass "
		}
		if out, _ := check.CombinedOutput(); !bytes.HasPrefix(out, []byte(want)) || bytes.Contains(out, []byte(".go:")) {
			t.Errorf("%s should build and %s, but:\n%s", answer, want, out)
		}
	}
}
