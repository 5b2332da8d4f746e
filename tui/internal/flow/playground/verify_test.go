package playground

import (
	"strings"
	"testing"

	"reentry/sim/lab"
	"reentry/sim/verify"
	"reentry/tui/internal/flow/faults"
)

func TestASearchIsDescribedInWords(t *testing.T) {
	paragraphs, err := faults.Describe(t.Context(), verify.Options{Lab: lab.Lab{Executor: lab.InProcess{}}, Program: lab.Program{File: "a.js", Source: `async function workflow(step) {
  await step.run("charge", () => effect("charge"));
}`}})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"Line 2, repeated-effect", "crash between charge", "lesson on it is durable", "charge, kill between: repeated-effect", "Not tried"} {
		if all := strings.Join(paragraphs, "\n"); !strings.Contains(all, want) {
			t.Errorf("it does not say %q:\n%s", want, all)
		}
	}
}
