package cli

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"testing"

	"reentry/lessons"
	"reentry/tracer"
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

// withGo returns a call of the real binary that can find the go tool.
func withGo(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := harness.Command(t, args...)
	cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"), "GOCACHE="+goCache(t))
	return cmd
}

// Every beat, figure and answer key is borne out by a run, every starter and
// wrong answer fails, and every solution passes.
func TestTheCoursePassesItsOwnCheck(t *testing.T) {
	for _, l := range builtin(t).Lessons {
		t.Run(l.ID, func(t *testing.T) {
			t.Parallel()
			if out, err := withGo(t, "pack", "check", "--lesson", l.ID, "--timeout", "2m").CombinedOutput(); err != nil {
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
			var complaints bytes.Buffer
			cmd := harness.Command(t, "run", name, "--json", "--timeout", "2m")
			cmd.Stderr = &complaints
			out, exit := cmd.Output()
			trace, err := tracer.Read(bytes.NewReader(out))
			if err != nil || complaints.Len() > 0 {
				t.Fatalf("%v\n%s", err, &complaints)
			}
			if outcome := trace.Summary.Outcome; outcome == "" || (outcome == tracer.Completed) != (exit == nil) {
				t.Errorf("the outcome is %q, and the exit %v", outcome, exit)
			}
		})
	}
}
