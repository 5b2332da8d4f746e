package tui

import (
	"strings"
	"testing"

	"reentry/sim/testkit/sweep"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/testkit/harness"
	"reentry/tui/internal/view/timeline"
)

// view runs a scenario of the course under an interrupt, and opens its trace.
func view(t *testing.T, name, interrupt string, lines bool) *sitting {
	s := newSitting(t, builtin(), t.TempDir())
	scenario := must(s.app.Course.Scenario(name))
	scenario.Interrupt, scenario.Lines = interrupt, lines
	trace := must(s.app.Runner.Run(t.Context(), scenario))
	return s.show(120, 50, stepper.NewViewer(name, timeline.New(trace)))
}

// until presses a key until the screen shows some text.
func (s *sitting) until(key, text string) {
	s.t.Helper()
	for i := 0; i < 200 && !strings.Contains(s.Screen(), text); i++ {
		s.Do(key)
	}
	s.shows(text)
}

func TestVariablesVanishAtTheInterruptAndFillAgainFromTheMemo(t *testing.T) {
	t.Parallel()
	s := view(t, "replay", "park", true)
	s.until("right", "After the memo hit")
	s.shows("+ in  = [1 2 3]", "◆ memo", "a separate execution")
	s.until("right", "Run 1 is interrupted")
	s.shows("× in")
	s.lacks("= [1 2 3]")
	s.until("right", "Run 2 starts")
	s.shows("each run starts")
	s.until("left", "After the memo hit")
	s.shows("+ in  = [1 2 3]")
}

func TestAPanicStopsAtTheRecoverAndGoexitClimbsPast(t *testing.T) {
	t.Parallel()
	for interrupt, want := range map[string]string{"panic": "■ load recover stops it", "goexit": "↑ load recover can't stop it"} {
		s := view(t, "panic", interrupt, false)
		s.Do("T")
		s.until("right", "reaches load")
		s.shows("↑ load runs its defer", "↑ Step", "• Workflow")
		s.Do("right")
		s.shows(want)
	}
}

func TestTheEngineTakesTheCodesPlaceAndGoesOutFrameByFrame(t *testing.T) {
	t.Parallel()
	s := view(t, "replay", "park", false)
	s.until("right", "is parked on line")
	s.Do("E")
	s.shows("Engine: sim/", "frame 1 of")
	s.lacks("─ workflow.go")
	s.until("o", "Engine: sim/step.go")
	s.Do("E")
	s.shows("─ workflow.go")
	s.Do("end")
	s.lacks("does not know") // the sentence that a source event would get

	s = view(t, "replay/js", "park", false)
	s.Do("right", "E", "z")
	s.shows("is written in Go")
}

func TestLinesAreAKeyAwayAndKeepThePlace(t *testing.T) {
	t.Parallel()
	s := learn(t, builtin(), "replay")
	s.Do("L")
	s.shows("a-d answer") // the prediction stays open
	s.Do("L")
	s.until("right", "Memo hit:")
	s.Do("L")
	s.shows("a separate execution", "Variables")
	s.Do("right")
	s.shows("After the memo hit")
	s.Do("L")
	s.shows("Memo hit:")
	s.lacks("Variables")
}

func TestAnEarlyPlaygroundKeepsTheSuggestionAndGivesNoCollectionAway(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	s := newSitting(t, builtin(), harness.NewHome(t))
	park := must(s.app.Course.Lesson("park"))
	s.show(120, 36, s.app.courseScreens(s.env, park, nil)...).Settle()
	s.until("space", "Try it")
	s.Do("p")
	s.shows("Playground:", "Try it", "Outcome:")
	s.lacks("expected", "finalized,", "goroutines left", "Promise holders")

	s = newSitting(t, builtin(), harness.NewHome(t))
	s.show(120, 36, s.app.courseScreens(s.env, must(s.app.Course.Lesson("gc")), nil)...).Settle()
	s.Do("p")
	s.shows("Playground:", "promises finalized")
}
