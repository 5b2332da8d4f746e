package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/sim/testkit/sweep"
	"reentry/tui/internal/testkit/harness"
)

func TestScreensAt80x24(t *testing.T) {
	t.Parallel()
	s := learn(t, sample(), "")
	harness.Golden(t, "map", s.Screen())
	harness.Golden(t, "question", s.Do("enter", "space"))
	harness.Golden(t, "answer", s.Do("1"))
	harness.Golden(t, "help", s.Do("?"))
	harness.Golden(t, "matrix", s.Do("esc", "m"))
	harness.Golden(t, "compare", s.Do("esc", "c", "1"))
}

func TestTheTextIsDrawnBeforeTheRunAndKeysDoNotWait(t *testing.T) {
	t.Parallel()
	s := newSitting(t, sample(), t.TempDir()).open("catch")
	s.shows("The workflow is entered … times.", "async function workflow", "running…")
	s.Press("space")
	s.shows("What does process save?")
	s.Do("backspace")
	s.shows("The workflow is entered 2 times.")
}

func TestTheRunMarksAPrediction(t *testing.T) {
	t.Parallel()
	for guess, verdict := range map[string]string{"1": "✗ You predicted: The fetched", "2": "✓ You were right", "space": "→ The run says"} {
		s := learn(t, sample(), "catch")
		s.Do("space", guess)
		s.shows(verdict, "The default, doubled")
	}
}

func TestAnOptionIsPickedByArrowsOrByMouse(t *testing.T) {
	t.Parallel()
	s := learn(t, sample(), "catch")
	s.Do("space", "down", "down", "enter")
	s.shows("You were right")
	s.Do("backspace")
	s.choose("The fetched data")
	s.shows("You predicted")
}

func TestAQuestionShowsItsCodeAndNotItsAnswer(t *testing.T) {
	t.Parallel()
	s := learn(t, builtin(), "panic")
	s.Do("space", "space")
	s.shows("if recover() != nil")
	s.lacks("▲", "func Workflow")
	s.Do("right")
	s.shows("Memo miss")
	s.lacks("▲")
}

func TestTabLetsTheArrowsScrollAQuestionsCode(t *testing.T) {
	t.Parallel()
	s := learn(t, builtin(), "replay")
	s.lacks(`"complete"`)
	s.Do("tab", "down", "down", "down", "down", "down", "down")
	s.shows(`"complete"`)
	s.lacks("●")
}

func TestTextThatNoLongerFitsIsNotShownAsTrue(t *testing.T) {
	t.Parallel()
	s := learn(t, sample(), "catch")
	s.Do("space", "2", "space")
	s.shows("The catch took the interrupt.")
	s.Press("i")
	s.choose("waits on a promise")
	s.shows("interrupt park", "does not happen under park")
	s.lacks("The catch took")

	s.Do("backspace")
	s.shows("The run says: The fetched data")
	s.lacks("You were right", "It saves")
	s.Do("backspace", "backspace")
	s.shows("This text is about the run under", "┆ The workflow is entered 2 times.")

	s.Press("i")
	s.choose("a handler can swallow")
	s.Do("space", "space")
	s.shows("You were right")
}

func TestAGoroutinesStackIsTheRuntimes(t *testing.T) {
	t.Parallel()
	s := learn(t, builtin(), "gc")
	s.Do("space")
	s.Press("B")
	s.choose("Every goroutine is a root")
	s.Do("s", "1")
	s.shows("[chan receive]:", "reentry/sim.(*parking).stop")
	s.Do("esc", "v")
	s.choose(" goroutines  ")
	s.choose("run 1 chan receive")
	s.shows("[chan receive]:")
}

func TestJumps(t *testing.T) {
	t.Parallel()
	s := learn(t, sample(), "catch")
	s.Do("]")
	s.shows("Run 1 starts")
	s.Do("w")
	s.shows("Warning (swallowed)")
	s.Do("home", "/", "p", "r", "o", "enter")
	s.shows(`nothing is saved for "process"`)
	s.Press("f")
	s.choose("memo_hit")
	s.shows(`Memo hit: "fetch"`)
	s.Do("n")
	s.shows(`Memo hit: "process"`)
}

func TestAutoplayGoesToTheEndAndThenRests(t *testing.T) {
	t.Parallel()
	s := learn(t, sample(), "catch")
	s.Press(strings.Split("++++++++.", "")...)
	s.shows("▶")
	s.Settle()
	s.shows("Outcome: completed")
	s.lacks("▶")
}

func TestALargerScreenHasTheSamePanesAScrubberAndAGlossary(t *testing.T) {
	t.Parallel()
	s := learn(t, sample(), "catch")
	boxes := strings.Count(s.Screen(), "╭")
	s.Send(tea.WindowSizeMsg{Width: 200, Height: 60})
	if got := strings.Count(s.Screen(), "╭"); got != boxes {
		t.Errorf("%d panes became %d:\n%s", boxes, got, s.Screen())
	}

	s.Send(tea.WindowSizeMsg{Width: 120, Height: 100})
	here, others, _ := strings.Cut(s.Do("t"), "Other terms")
	if !strings.Contains(here, "version of throw") || !strings.Contains(others, "idempotency key") {
		t.Errorf("want panic first, and keys later:\n%s", s.Screen())
	}
	s.Do("esc")

	s.Send(tea.WindowSizeMsg{Width: 80, Height: 30})
	s.Send(tea.MouseClickMsg{X: 78, Y: 28, Button: tea.MouseLeft})
	s.shows("Outcome: completed")
}

func TestTheHelpFitsASmallScreen(t *testing.T) {
	t.Parallel()
	s := learn(t, sample(), "catch")
	for _, keys := range [][]string{{"space", "?"}, {"esc", "p", "esc", "?"}} {
		s.Do(keys...)
		s.shows("More", "choose a theme", "─ esc close")
	}
}

// At 80x24 each beat has all of its text and every pane that it asks for.
func TestEveryBeatIsWholeAndStepsBackToTheSameFrame(t *testing.T) {
	t.Parallel()
	for _, language := range []lessons.Language{lessons.Go, lessons.JavaScript} {
		t.Run(string(language), func(t *testing.T) { everyBeatIsWhole(t, must(lessons.Load("", language))) })
	}
}

func everyBeatIsWhole(t *testing.T, c *lessons.Course) {
	hiddenPanes := regexp.MustCompile(`v \d+ more`)
	for _, l := range sweep.Of([]*lessons.Lesson{must(c.Lesson("settle"))}, c.Lessons) {
		t.Run(l.ID, func(t *testing.T) {
			t.Parallel()
			s := learn(t, c, l.ID)
			for beat := range l.Beats {
				s.shows(fmt.Sprintf("beat %d/%d", beat+1, len(l.Beats)))
				s.lacks("↓ more", "Another run", "could not be run")
				if hiddenPanes.MatchString(s.Screen()) {
					t.Errorf("a pane has no room:\n%s", s.Screen())
				}
				before := s.Frame()
				if s.Do("right"); s.Frame() == before { // it is at the last event
					s.Do("left", "right")
				} else {
					s.Do("left")
				}
				if s.Frame() != before {
					t.Errorf("one event and back turned\n%s\ninto\n%s", before, s.Frame())
				}
				s.Do("space")
			}
			s.shows("Course map", "Start over")
		})
	}
}

func TestItResumesWhereTheLearnerLeft(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	newSitting(t, sample(), home).open("catch").Do("space", "2")
	s := newSitting(t, sample(), home).open("")
	s.shows("enter resume")
	s.Do("enter")
	s.shows("beat 3/4", "You were right")
	s.Do("space", "space")
	s.shows("you predicted 1 of 1")
	s.Do("enter")
	s.shows("2/2 第二课")
	s.Do("esc")
	s.shows("finished 2/2")
}

func TestAHomeThatCannotBeWrittenIsSaidAndStopsNothing(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o444); err != nil {
		t.Fatal(err)
	}
	s := newSitting(t, sample(), filepath.Join(file, "home")).open("catch")
	s.Do("space", "2")
	s.shows("can't save", "You were right")
	s.Do("esc")
	s.shows("can't be saved")
}

func TestTheLearnerApprovesOrRejects(t *testing.T) {
	t.Parallel()
	for _, c := range sweep.OneIn(3, []struct{ choice, step string }{
		{"Approve", `"refunded"`}, {"Reject", `"declined"`}, {"Let approval time out", `"escalated"`},
	}) {
		s := learn(t, builtin(), "waiting")
		s.Do("B", "end", "enter")
		process := regexp.MustCompile(`run 0 pid \d+`).FindString(s.Screen())
		s.Press("a")
		s.choose(c.choice)
		s.Send(tea.WindowSizeMsg{Width: 160, Height: 50})
		s.shows(c.step, "completed", process)
		s.Do("space")
		s.shows("This refund")
		s.lacks("completed")
	}
}

func TestTheLearnerCrashesAndFailsAStep(t *testing.T) {
	t.Parallel()
	s := learn(t, builtin(), "durable")
	s.Send(tea.WindowSizeMsg{Width: 160, Height: 50})
	s.Do("space") // while the question is open, a answers it
	s.Press("a")
	s.choose("Start again")
	s.lacks("✗ killed")
	s.Press("a")
	s.choose("Crash it")
	s.choose("between ship")
	s.shows("✗ killed", "crashed")
	s.Press("a")
	s.choose("Fail a step")
	s.choose("ship always")
	s.shows("✗ killed", "Outcome: failed")
}

func TestGoAndJavaScriptPartAtTheCollector(t *testing.T) {
	t.Parallel()
	s := learn(t, builtin(), "replay")
	s.Do("space")
	s.Press("c")
	s.choose("JavaScript")
	s.shows("2 leaked", "They first differ here", "finalized")
	s.Do("m")
	for _, row := range []string{`park .*1 of 3 runs +3 of 5 +⚠ 2`, `goexit .*3 of 3 runs +5 of 5 +0`, `JavaScript .*1 of 3 runs +5 of 5 Go's +n/a`} {
		if !regexp.MustCompile(row).MatchString(s.Screen()) {
			t.Errorf("no row matches %s:\n%s", row, s.Screen())
		}
	}
	s.Do("down", "enter")
	s.shows("interrupt panic", "event 1/")
}
