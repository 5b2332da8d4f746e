package compare

import (
	"strings"
	"testing"

	"reentry/sim/lab"
	"reentry/sim/verify"
	"reentry/tracer"
)

func TestATrialOpensAtItsBugAndNotAtItsReplay(t *testing.T) {
	const before = `console.log("entered"); await step.run("id", () => Math.random()); `
	for _, c := range []struct{ name, old, body, actions, code, want string }{
		{"keyed", "", `await step.run("a", () => effect("pay", "k"));`, "crash between a;run", "", ""},
		{"unkeyed", "", `await step.run("a", () => effect("pay"));`, "crash between a;run", string(tracer.CodeRepeatedEffect), "effect pay done"},
		{"random key", "", `await step.run("a", () => effect("log", "k" + Math.random())); await step.run("b", () => effect("pay"));`,
			"crash between b;run", string(tracer.CodeRepeatedEffect), "effect pay done"},
		{"branch", "", `let n = 0; await step.run("a", () => n = 1); await step.run(n ? "b" : "c", () => 1);`,
			"crash after a;run", string(tracer.CodeReplayDiffers), "memo_miss c"},
		{"ending", "", `let n = 0; await step.run("a", () => n = 1); return n;`, "crash after a;run", string(tracer.CodeReplayDiffers), "return 0"},
		{"rename", `await step.run("a", () => effect("pay"));`, `await step.run("b", () => effect("pay"));`,
			"crash after a;deploy", "orphaned-step", "effect pay done"},
		{"field", `await step.run("a", () => ({x: 1}));`, `return (await step.run("a", () => ({y: 1}))).y;`,
			"crash after a;deploy", "changed-shape", "memo_hit a"},
	} {
		t.Run(c.name, func(t *testing.T) {
			program := func(body string) lab.Program {
				return lab.Program{File: "a.js", Source: "async function workflow(step) { " + before + "\n" + body + "}"}
			}
			opts := verify.Options{Lab: lab.Lab{Executor: lab.InProcess{}}, Program: program(c.body), Old: new(program(c.old))}
			about := verify.Finding{Code: tracer.Code(c.code), Trial: verify.Trial{Interrupt: lab.NoInterrupt, FromOld: c.old != ""}}
			for written := range strings.SplitSeq(c.actions, ";") {
				action, err := lab.Deploy(opts.Program), error(nil)
				if written != "deploy" {
					action, err = lab.ParseAction(written)
				}
				if about.Trial.Actions = append(about.Trial.Actions, action); err != nil {
					t.Fatal(err)
				}
			}
			both, err := Trial(nil, "", opts, about).fixed(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			got := ""
			if both.opens >= 0 {
				e := both.sides[0].Trace().At(int(both.rows[both.opens].At[0]))
				got = string(e.Kind) + " " + details(e)
			}
			if got != c.want {
				t.Errorf("they part at %q, want %q", got, c.want)
			}
		})
	}
}
