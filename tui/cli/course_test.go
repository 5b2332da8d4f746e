package cli

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"reentry/lessons"
	"reentry/tui/internal/harness"
)

func builtin(t *testing.T) *lessons.Course {
	t.Helper()
	c, err := lessons.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// Every beat, figure and answer key is borne out by a run, every starter and
// wrong answer fails, and every solution passes.
func TestTheCoursePassesItsOwnCheck(t *testing.T) {
	home := t.TempDir() // shared, since each new home compiles the engine again
	for _, l := range builtin(t).Lessons {
		t.Run(l.ID, func(t *testing.T) {
			t.Parallel()
			check := harness.WithGo(t, "pack", "check", "--lesson", l.ID, "--timeout", "2m")
			check.Env = append(check.Env, "REENTRY_HOME="+home)
			if out, err := check.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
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
		if len(e.Wrong) == 0 || len(e.Hints) < 2 {
			t.Errorf("%s has %d wrong answers and %d hints; want one and two at least", e.ID, len(e.Wrong), len(e.Hints))
		}
	}
}

func TestEveryScenarioRunsWithoutGo(t *testing.T) {
	for _, name := range scenarioNames(builtin(t)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			traceOf(t, harness.Command(t, "run", name, "--json", "--timeout", "2m"))
		})
	}
}

func TestPlainModeReadsOutTheWholeCourse(t *testing.T) {
	t.Parallel()
	cmd := harness.Command(t, "--plain")
	cmd.Stdin = strings.NewReader(strings.Repeat("\r\n", 1000))
	out, err := cmd.Output()
	if err != nil || !bytes.Contains(out, []byte("That was the last lesson.")) {
		t.Fatalf("%v, after\n%s", err, out[max(len(out)-1000, 0):])
	}
	beats := 0
	for _, l := range builtin(t).Lessons {
		beats += len(l.Beats)
	}
	if told := bytes.Count(out, []byte("\nBeat ")); told != beats {
		t.Errorf("it told %d of %d beats", told, beats)
	}
	if found := regexp.MustCompile(`[\x00-\x09\x0b-\x1f\x{2500}-\x{25ff}]|could not be run|Trust the run`).Find(out); found != nil {
		t.Errorf("it wrote %q", found)
	}
}
