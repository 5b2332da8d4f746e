package play

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"reentry/sim/testkit/sweep"
	"reentry/tui/internal/flow/walk"
)

const unkeyed = `async function workflow({ event, step }) {
  const price = await step.run("quote", () => 1);
  await step.run("charge", () => effect("charge " + price + " to " + event.data));
}
`

func (l *learner) matches(pattern string) {
	l.t.Helper()
	if !regexp.MustCompile(pattern).MatchString(l.Screen()) {
		l.t.Fatalf("the screen does not match %s:\n%s", pattern, l.Screen())
	}
}

func TestAFindingOpensWhereTheExecutionsDiffer(t *testing.T) {
	l := newLearner(t)
	l.env.Runner.Input, l.env.Runner.Results = json.RawMessage(`"ada"`), map[string]json.RawMessage{"quote": json.RawMessage("40")}
	l.openFile(newFile(t, "a.js", script(1)))
	l.Send(tea.WindowSizeMsg{Width: 80, Height: 24})
	l.Do("V")
	l.sees("defines no workflow")
	l.Press("esc")
	l.rewrite(unkeyed)
	l.Do("V")
	l.sees("hundreds of times", "line 3, repeated-effect", "charge 40 to ada", "lesson: durable", "1 finding. Reached 2 of 2 steps", "Not tried")
	l.matches(`quote( +○){5} `)
	l.matches(`charge +○ +\[✗\] +○ `)
	for _, keys := range [][]string{{"enter"}, {"esc", "tab", "enter"}} {
		l.Do(keys...)
		l.sees("uninterrupted", "They first differ here", "line 3: The effect")
		l.matches(`▸ effect charge 40 to ada done +≠`)
	}
	l.Do("esc", "tab", "right", "enter")
	l.sees("charge, kill after", "Apart from replaying, the two runs do the same")
}

func TestASaveElsewhereEndsTheSearch(t *testing.T) {
	sweep.Only(t)
	long := `async function workflow(step) { for (let i = 0; i < 200; i++) await step.run("page", () => i); }`
	l, path := newLearner(t), newFile(t, "a.js", long)
	l.openFile(path)
	l.Press("V")
	l.sees("replay (")
	write(t, path, unkeyed)
	l.Send(editedMsg{})
	l.Settle()
	l.sees("older version", "The search was interrupted")
	l.Do("r")
	l.sees("line 3, repeated-effect")
}

func TestALessonsCopyIsVerifiedWithItsDeploy(t *testing.T) {
	l := newLearner(t)
	t.Setenv("PATH", "") // the lesson is compiled in, so no build is needed
	l.open(Copy(l.env, walk.Visit{Scenario: l.scenario("deploy")}))
	l.Do("V")
	l.matches(`quote( +○){5} +\[✗\]`)
	l.Do("enter")
	l.matches(`▸ (warning changed-shape|memo hit quote).* ≠`)
	if frame := l.Screen(); !strings.Contains(frame, "first differ here") {
		t.Fatalf("it does not open where they part:\n%s", frame)
	}
}
