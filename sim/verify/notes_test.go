package verify_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reentry/sim/testkit/sweep"
	"reentry/sim/verify"
)

// told lists a report's findings, as in "pay.js:3 crash".
func told(r verify.Report) string {
	var all []string
	for _, f := range r.Findings {
		all = append(all, fmt.Sprint(f.File, ":", f.Line, " ", f.Code))
	}
	return strings.Join(all, ", ")
}

func notesOf(r verify.Report) string { return strings.Join(r.Notes, "\n") }

func TestACommentAcceptsAFinding(t *testing.T) {
	const charge, found = `await step.run("a", () => effect("charge"));`, ":3 repeated-effect"
	for _, c := range sweep.OneIn(3, []struct {
		name, above, line, want string
		strict                  bool
	}{
		{name: "on its line", line: charge + " // reentry:ignore repeated-effect it is cheap"},
		{name: "above, as saved on Windows", above: "/* Reentry:Ignore Repeated-Effect: it is cheap */\r", line: charge},
		{name: "in a list", above: "//reentry:ignore crash, repeated-effect it is cheap", line: charge},
		{name: "in an exercise", line: charge + " // reentry:ignore repeated-effect", want: found, strict: true},
		{name: "another code", line: charge + " // reentry:ignore crash repeated-effect", want: found},
		{name: "another statement's", above: "let n = 1; // reentry:ignore repeated-effect", line: charge, want: found},
		{name: "with what follows from it", above: "// reentry:ignore nondeterminism it is cheap", line: `await step.run(Math.random() < 0.5 ? "a" : "b", () => 1);`},
	}) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			opts, inGrid := optionsFor("w.js", "async function workflow(step) {\n"+c.above+"\n"+c.line+"\n}"), false
			opts.Strict, opts.Tried = c.strict, func(cell verify.Cell) { inGrid = inGrid || len(cell.Codes) > 0 }
			r := verified(t, opts)
			if noted := strings.Contains(notesOf(r), `on line 3: "it is cheap".`); told(r) != c.want || noted != (c.want == "") || inGrid == noted || !r.Coverage.Complete() {
				t.Errorf("found %q, in the grid %t\n%s\n%s", told(r), inGrid, notesOf(r), r.Summary())
			}
		})
	}
}

func TestACommentAcceptsAFindingInGo(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	wantNoFinding(t, optionsFor("w.go", `func Workflow(ctx *sim.Context) error {
		_, err := sim.Step(ctx, "a", func() (int, error) { // reentry:ignore repeated-effect
			sim.Effect(ctx, "log", "")
			return 1, nil
		})
		return err
	}`))
}

func TestALossIsAFindingOnlyIfItMatters(t *testing.T) {
	const found = ":2 lossy-result"
	for _, c := range sweep.OneIn(4, []struct{ use, want string }{
		{`if (row.at < new Date()) await step.run("late", () => 1)`, found},
		{`return row.at - Date.now() > 0`, found},
		{`await step.run("show", () => row.at.getTime())`, found},
		{`for (const tag of row.tags.keys()) console.log(tag)`, found},
		{`if (new Date(row.at) < new Date()) await step.run("late", () => 1)`, ""},
		{`if (row.at < new Date().toISOString()) await step.run("late", () => 1)`, ""},
		{`await step.run("mail " + row.at, () => [row, row.at.slice(0, 10), Date.now()])`, ""},
		{`return row`, ""},
	}) {
		t.Run(c.use, func(t *testing.T) {
			t.Parallel()
			r := verified(t, optionsFor("w.js", `async function workflow(step) {
				const row = await step.run("load", () => ({ at: new Date(0), tags: new Map() }));
				`+c.use+"}"))
			if told(r) != c.want {
				t.Errorf("found %q", told(r))
			}
		})
	}
}

func TestAnAddedFieldIsAFindingOnlyIfItIsNeeded(t *testing.T) {
	const found = ":2 changed-shape"
	for _, c := range sweep.OneIn(4, []struct{ old, use, want string }{
		{`{ ok: true, rows: [{}] }`, `effect(r.mode === "sent" ? "sent" : "draft", "k")`, found},
		{`{ ok: true, mode: "sent", rows: [{}] }`, `r.rows[0].name.length`, found},
		{`undefined`, `r.mode`, found},
		{`{ ok: true, rows: [{}] }`, `[r, Date.now()]`, ""},
		{`{ ok: true, rows: [{}] }`, `r.mode ?? "draft"`, ""},
		{`{ ok: true, rows: [{}] }`, `r.mode === "draft"`, ""},
	}) {
		t.Run(c.use, func(t *testing.T) {
			t.Parallel()
			const source = "async function workflow(step) {\nconst r = await step.run('send', () => (%s));\nawait step.run('record', () => %s) }"
			opts := optionsFor("w.js", fmt.Sprintf(source, `{ ok: true, mode: "sent", rows: [{ name: "a" }] }`, c.use))
			opts.Old = new(programOf("w.js", fmt.Sprintf(source, c.old, "1")))
			if got := told(verified(t, opts)); got != c.want {
				t.Errorf("found %q", got)
			}
		})
	}
}

func TestAStepMayFailInAnImportedFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "pay.js"), []byte(`export const pay = (step) => step.run("charge", () => 3);`), 0o600); err != nil {
		t.Fatal(err)
	}
	opts := optionsFor("w.js", `import { pay } from "./pay.js"; export async function workflow(step) { await pay(step) }`)
	opts.Program.Path = filepath.Join(dir, "w.js")
	wantNoFinding(t, opts)
}
