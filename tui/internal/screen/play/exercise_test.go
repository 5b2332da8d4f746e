package play

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/sim/testkit/sweep"
)

func scriptExercise(t *testing.T) *lessons.Exercise {
	t.Helper()
	course, err := lessons.Load(filepath.Join("testdata", "pack"), "")
	must(t, err)
	return course.Exercises()[0]
}

func TestAnExerciseIsJudgedByItsRunAndAPassIsRecorded(t *testing.T) {
	sweep.Only(t) // it builds and verifies Go; flow/playground tests the same in JavaScript
	l := newLearner(t)
	e, err := l.course.Exercise("panic/swallowed")
	must(t, err)
	passed := func() bool { return progress.Open(l.home, l.course).Passed(e) }
	l.open(Exercise(l.env, e))
	l.sees("Not yet")

	// Under goexit the starter would meet every goal.
	l.Press("i")
	l.Click("ends the goroutine")
	l.Settle()
	l.sees("not judged")
	l.Do("r")
	l.sees("Not yet")
	l.lacks("goexit")
	if passed() {
		t.Fatal("a pass was recorded for the starter")
	}

	l.rewrite(e.Solution.Source)
	l.Do("ctrl+s")
	l.sees("Passed")
	l.lacks("Not yet")
	if !passed() {
		t.Error("the pass was not recorded")
	}

	l.rewrite(e.Solution.Source + "broken")
	l.Do("ctrl+s")
	l.lacks("Passed")
}

func TestTheCaseThatFailsIsShownAndAnEarlierPassIsKept(t *testing.T) {
	l := newLearner(t)
	listed, err := l.course.Exercise("replay/memo")
	must(t, err)
	e := listed.In(lessons.JavaScript)
	lazy := strings.Replace(e.Solution.Source, "return memo.get(id)", `return id === "price" ? 40 : 0`, 1)
	l.open(Exercise(l.env, e))
	l.rewrite(lazy)
	l.Do("ctrl+s")
	l.sees("the price is 55", "Not yet")
	if l.env.Progress.Passed(e) {
		t.Fatal("the first run alone passed the exercise")
	}

	l.rewrite(e.Solution.Source)
	l.Do("ctrl+s")
	l.sees("Passed")
	l.rewrite(lazy)
	l.Do("ctrl+s")
	if l.sees("Not yet"); !progress.Open(l.home, l.course).Passed(e) {
		t.Error("the pass is gone")
	}
}

func TestAPassOffersWhatComesNext(t *testing.T) {
	for id, want := range map[string]string{"1-memo": "your code from the last exercise", "6-leak": "What to do next"} {
		l := newLearner(t)
		listed, err := l.course.Exercise(id)
		must(t, err)
		e := listed.In(lessons.JavaScript)
		l.open(Exercise(l.env, e))
		l.Do("space")
		l.sees("Not yet")
		l.lacks(want)
		l.rewrite(e.Solution.Source)
		l.Do("ctrl+s")
		l.sees("Passed", "space next")
		l.Do("space")
		l.sees(want)
	}
}

func firstChanged(before, after string) string {
	old, now := strings.Split(before, "\n"), strings.Split(after, "\n")
	for i, line := range old {
		if i == len(now) || line != now[i] {
			return line
		}
	}
	return ""
}

func TestEveryExerciseOpensOnTheFirstLineToChange(t *testing.T) {
	l := newLearner(t)
	pastImports := func(source string) string { return source[strings.Index(source, "func"):] }
	var versions []*lessons.Exercise
	for _, e := range l.course.Exercises() {
		versions = append(versions, sweep.Of([]*lessons.Exercise{e.In(lessons.JavaScript)}, e.Versions())...)
	}
	for _, e := range sweep.OneIn(9, versions) {
		starter := pastImports(e.Starter.Source)
		first := firstChanged(starter, pastImports(e.Solution.Source))
		l.open(Exercise(l.env, e))
		l.Send(tea.WindowSizeMsg{Width: 80, Height: 24})
		l.sees("Not yet")
		if screen := l.Settle(); !strings.Contains(screen, strings.TrimSpace(first)) {
			t.Errorf("%s does not show %q:\n%s", e.ID, first, screen)
		}
	}
}

func TestAKeyTurnsToTheOtherLanguageAndLosesNothing(t *testing.T) {
	l := newLearner(t)
	t.Setenv("PATH", "")
	inGo, err := l.course.Exercise("no-cancel/listen")
	must(t, err)
	inJS := inGo.Twin
	l.open(Resume(l.env, inGo))
	l.sees("signal, send", "Not yet")

	l.rewrite(inJS.Solution.Source)
	l.Do("J")
	l.sees("unsaved edits")
	l.Do("enter")
	l.sees("context.Context", "no go on the PATH")
	holds(t, l.env.Workspace.Answer(inJS).Path, inJS.Solution.Source)
	holds(t, l.env.Workspace.Answer(inGo).Path, inGo.Starter.Source)

	l.Do("J")
	l.sees("signal.aborted", "Passed")
	if !l.env.Progress.Passed(inGo) {
		t.Error("a pass in JavaScript did not pass the exercise")
	}
}

func TestHintsComeOneAtATimeAndAreRemembered(t *testing.T) {
	l, e := newLearner(t), scriptExercise(t)
	small := tea.WindowSizeMsg{Width: 80, Height: 24}
	l.open(Exercise(l.env, e))
	l.Send(small)
	l.sees("Make the step save 2", "Not yet: It saved 1.")
	l.lacks("Look at the step")
	l.Do("H")
	l.sees("Hint 1 of 2", "Look at the step")
	l.lacks("Change the number")

	l.env.Progress = progress.Open(l.home, l.course)
	l.open(Exercise(l.env, e))
	l.Send(small)
	l.sees("Look at the step")
	l.Do("right")
	l.sees("run 0")
	l.Do("H", "H")
	l.sees("Change the number", "no more hints")
}

func TestTheSolutionIsShownOnRequestAndNotWritten(t *testing.T) {
	l, e := newLearner(t), scriptExercise(t)
	l.open(Exercise(l.env, e))
	l.Settle()
	l.lacks("() => 2")
	l.Do("S")
	l.sees("Two is one more", `-     await step.run("count", () => 1);`, `+     await step.run("count", () => 2);`)
	l.Do("esc")
	holds(t, l.env.Workspace.Answer(e).Path, e.Starter.Source)
	if l.env.Progress.Passed(e) {
		t.Error("looking at the solution passed the exercise")
	}
}

func TestAnExerciseOpensWhereNothingCanBeSaved(t *testing.T) {
	l, e := newLearner(t), scriptExercise(t)
	must(t, os.WriteFile(l.env.Workspace.Root, nil, 0o644))
	l.open(Exercise(l.env, e))
	l.sees("not a directory", "Not yet")
	l.rewrite(e.Solution.Source)
	l.Do("ctrl+s")
	l.sees("not saved", "Passed")
}
