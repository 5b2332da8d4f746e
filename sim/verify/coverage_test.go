package verify_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/sim/verify"
)

func TestWhatWasNotTestedIsIncomplete(t *testing.T) {
	for _, c := range sweep.OneIn(3, []struct {
		name, source string
		unreached    []verify.Place
		says         string
	}{
		{"first-step-fails.js", `async function workflow({ event, step }) {
			await step.run("load", () => event.data.user.id);
			await step.run("mail", () => 1);
		}`, []verify.Place{{Line: 3}}, "failed before any fault was injected"},
		{"last-step-fails.js", `async function workflow(step) { await step.run("load", () => { throw new Error("down") }) }`, nil, "(down)"},
		{"one-line.js", `async function workflow(s) { if (!(await s.run("a", () => 1))) await s.run("b", () => 1) }`, []verify.Place{{Line: 1}}, "Reached 1 of 2"},
		{"wrapper.js", `async function workflow(step) {
			const run = (id, fn) => step.run(id, fn);
			if (await run("load", () => 0))
				await run("mail", () => 1);
		}`, []verify.Place{{Line: 4}}, "never reached"},
		{"wrapper.go", `func Workflow(ctx *sim.Context) error {
			if do(ctx, "load") > 1 {
				do(ctx, "mail")
			}
			return nil
		}
		func do(ctx *sim.Context, id string) int { n, _ := sim.Step(ctx, id, func() (int, error) { return 1, nil }); return n }
		func unused(ctx *sim.Context) { sim.Sleep(ctx, "nap", 1) }`, []verify.Place{{Line: 3}}, "Reached 1 of 2"},
	}) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			opts := optionsFor(c.name, c.source)
			r := verified(t, opts)
			if summary := r.Summary(); r.Coverage.Complete() || !slices.Equal(r.Coverage.Unreached, c.unreached) ||
				!strings.HasPrefix(summary, "Incomplete. ") || !strings.Contains(summary, c.says) {
				t.Error(summary)
			}
		})
	}
}

func TestStepsInImportedFilesCount(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	helpers := "export const mail = (s) => s.run('mail', () => 0);\nexport const undo = (s) => s.run('undo', () => 0);\nexport const other = (s) => s.run('other', () => 0);"
	if err := os.WriteFile(filepath.Join(dir, "steps.js"), []byte(helpers), 0o600); err != nil {
		t.Fatal(err)
	}
	opts := optionsFor("w.js", `import { mail, undo } from "./steps.js"; export async function workflow(step) { if (await mail(step)) await undo(step) }`)
	opts.Program.Path = filepath.Join(dir, "w.js")
	if r := verified(t, opts); !slices.Equal(r.Coverage.Unreached, []verify.Place{{File: "steps.js", Line: 2}}) || r.Coverage.Steps != 2 {
		t.Error(r.Summary())
	}
}

func TestEachInngestFunctionHasItsOwnSteps(t *testing.T) {
	source := `const on = (id) => ({ id });
		const note = (step) => step.run("note", () => 1);
		export const a = client.createFunction({ id: "a" }, ({ step }) => step.run("one", () => 1));
		export const b = client.createFunction(on("b"), async ({ step: tools }) => { await note(tools);
			await tools.sleep("nap", "1h") });`
	for function, want := range map[string][]int{"a": {3}, "b": {2, 5}} {
		o, err := lab.Spec{Program: lab.Program{File: "f.js", Source: source}, Function: function}.Outline()
		if err != nil {
			t.Fatal(err)
		}
		var lines []int
		for _, step := range o.Steps {
			lines = append(lines, step.Line)
		}
		if !slices.Equal(lines, want) {
			t.Errorf("%s has steps on lines %v, want %v", function, lines, want)
		}
	}
}

func TestAReplayThatHangsNamesItsVariable(t *testing.T) {
	sweep.Only(t) // it spins for seconds
	t.Parallel()
	r := verified(t, optionsFor("w.js", `async function workflow(step) {
		let ready = false;
		await step.run("prepare", () => { ready = true });
		while (!ready);
	}`))
	if len(r.Findings) != 1 || r.Findings[0].Line != 4 || !strings.Contains(r.Findings[0].Text, "sets the variable ready") {
		t.Errorf("got %+v", r.Findings)
	}
}

func TestKillsAndFailuresComeBeforeClockMoves(t *testing.T) {
	t.Parallel()
	opts := optionsFor("w.js", `async function workflow(step) { await step.run("given", () => 1); await step.run("a", () => 1).catch(() => step.run("undo", () => 1)) }`)
	opts.Results = map[string]json.RawMessage{"given": []byte("3")}
	lastFault, firstMove := 0, 1<<30
	opts.Tried = func(cell verify.Cell) {
		if cell.Fault == verify.Reordered {
			t.Error("a given result counts as parallel to the next step")
		}
		if cell.Fault == verify.MovedClock {
			firstMove = min(firstMove, cell.Number)
		} else {
			lastFault = max(lastFault, cell.Number)
		}
	}
	if verified(t, opts); firstMove != lastFault+1 {
		t.Errorf("the first clock move is number %d, and the last other fault %d", firstMove, lastFault)
	}
}
