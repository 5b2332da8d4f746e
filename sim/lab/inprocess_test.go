package lab_test

import (
	"testing"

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
		got := runValid(t, spec, actions...)
		want, err := lab.Lab{Self: hostBinary(t)}.Run(t.Context(), spec, parsed...)
		if err != nil {
			t.Fatal(err)
		}
		if story(got, kinds...) != story(want, kinds...) || got.Summary.Result != "3" {
			t.Errorf("got %+v after\n%s\nwant\n%s", got.Summary, story(got, kinds...), story(want, kinds...))
		}
	}
}
