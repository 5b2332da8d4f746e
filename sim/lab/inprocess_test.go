package lab_test

import (
	"strings"
	"testing"
	"time"

	"reentry/sim/lab"
	"reentry/tracer"
)

func TestInProcessGivesTheTraceThatAChildProcessDoes(t *testing.T) {
	t.Parallel()
	program := lab.Program{File: "w.js", Source: `export default async (step) => {
		const a = await step.run("a", () => { console.log("in a"); return 1 });
		await step.sleep("nap", "1h");
		return a + await step.run("b", () => 2);
	}`}
	kinds := []tracer.Kind{tracer.Enter, tracer.StepRun, tracer.MemoHit, tracer.MemoSave, tracer.Print, tracer.Crash, tracer.Exit}
	actions := []string{"crash between a", "crash after b", "pass 2h", "run"}
	var parsed []lab.Action
	for _, text := range actions {
		parsed = append(parsed, actionOf(t, text))
	}
	for _, durable := range []bool{false, true} {
		spec := lab.Spec{Program: program, Durable: durable}
		want := runValid(t, spec, actions...)
		got, err := lab.Lab{Executor: lab.InProcess{}, Self: "no such binary"}.Run(t.Context(), spec, parsed...)
		if err != nil || got.Validate() != nil {
			t.Fatal(err, got.Validate())
		}
		if story(got, kinds...) != story(want, kinds...) || got.Summary.Result != "3" {
			t.Errorf("got %+v after\n%s\nwant\n%s", got.Summary, story(got, kinds...), story(want, kinds...))
		}
	}
}

func TestInProcessStopsAnEndlessLoop(t *testing.T) {
	t.Parallel()
	spec := lab.Spec{Program: lab.Program{File: "w.js", Source: "for (;;) {}"}, Limits: lab.Limits{Time: 50 * time.Millisecond}}
	trace, err := lab.Lab{Executor: lab.InProcess{}}.Run(t.Context(), spec)
	if err != nil || !strings.Contains(trace.Summary.Cause, "time limit") {
		t.Errorf("got %+v and %v", trace.Summary, err)
	}
}
