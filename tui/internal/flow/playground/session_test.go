package playground

import (
	"slices"
	"strings"
	"testing"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/lessons/workspace"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/flow/walk"
)

func TestAnAnswerIsJudgedOnlyByTheExercisesOwnScenario(t *testing.T) {
	course, err := lessons.Load("", "")
	if err != nil {
		t.Fatal(err)
	}
	listed, err := course.Exercise("replay/memo")
	if err != nil {
		t.Fatal(err)
	}
	e, home := listed.In(lessons.JavaScript), t.TempDir()
	r := runner.Runner{Lab: lab.Lab{Executor: lab.InProcess{}}}
	s := Exercise(practice.Desk{Runner: r, Workspace: workspace.In(home, course), Progress: progress.Open(home, course)}, e)
	for _, step := range []struct {
		source        string
		flipLines     bool
		reported      string
		passed, stale bool
	}{
		{source: e.Starter.Source, reported: "Not yet"},
		{source: e.Solution.Source, flipLines: true, reported: "not judged"},
		{source: e.Solution.Source, reported: "Passed", passed: true},
		{source: "\n)", reported: "line 2", passed: true, stale: true},
	} {
		s.Load(s.File.Path, step.source)
		s.FlipLines = step.flipLines
		runs := walk.NewRuns(r)
		for job := s.Run(runs); job != nil; job = s.Settle() {
			s.Record(job(t.Context()))
		}
		if err := runs.Close(); err != nil {
			t.Fatal(err)
		}
		report := s.Report(step.source)
		if !slices.ContainsFunc(report, func(f Finding) bool { return strings.Contains(f.Lead()+f.Text, step.reported) }) ||
			s.Exercise.Passed() != step.passed || s.Stale() != step.stale {
			t.Fatalf("want %q, passed %v, stale %v; got %+v, %v, %v", step.reported, step.passed, step.stale, report, s.Exercise.Passed(), s.Stale())
		}
	}
}
