package verify_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"reentry/sim/internal/outline"
	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
)

func TestAFindingNamesItsCause(t *testing.T) {
	for _, file := range workflowsIn(t, "causes.txtar", oneIn(6, 1), 1) {
		t.Run(file.Name, func(t *testing.T) {
			if t.Parallel(); lab.Language(file.Name) == "go" {
				sweep.Only(t)
			}
			opts := optionsFor(file.Name, string(file.Data))
			_, pattern, isBuggy := strings.Cut(string(file.Data), "// says ")
			if !isBuggy {
				wantNoFinding(t, opts)
			} else if found := verified(t, opts).Findings; len(found) != 1 || !regexp.MustCompile(strings.TrimSpace(pattern)).MatchString(found[0].Text) {
				t.Errorf("got %+v, want one that matches %s", found, pattern)
			}
		})
	}
}

func TestUnsavedValuesAreFollowed(t *testing.T) {
	kinds := []string{outline.Clock: "clock", outline.Random: "random", outline.MapOrder: "map", outline.SetByStep: "step", outline.Global: "global"}
	const use = `await step.run("a", () => x);`
	for body, want := range map[string]string{
		`const x = dayjs().add(1, "day");` + use:                                     "clock dayjs() x 1 0",
		`const x = dayjs(event.ts), y = new Date(event.ts), z = uuid("id");` + use:   "",
		`if (isPast(event.ts)) return;`:                                              "clock isPast(…)  0 1",
		`const x = uuidv4(); logger.info(x);` + use:                                  "random uuidv4() x 1 0",
		`const id = nanoid(8), x = { id };` + use + `return id;`:                     "random nanoid(…) id 1 1",
		`let x; x = createId();` + use:                                               "random createId() x 1 0",
		`function make() { const id = v4(); return id } const x = make();` + use:     "random v4() x 1 0",
		`async function go(x) {` + use + `} await go(new Date());`:                   "clock new Date() x 1 0",
		`const x = () => Date.now();` + use:                                          "",
		`const x = { now() { return Date.now() } };` + use:                           "",
		`const t = Date.now(); console.log(Date.now() - t, Math.random());`:          "",
		`await step.sleepUntil("a", new Date(Date.now() + 5));`:                      "",
		`let n = 0; await step.run("a", () => n++); return n;`:                       "step  n 1 1",
		`let n = 0; await step.run("a", () => n++); console.log(n);`:                 "",
		`globalThis.n = (globalThis.n ?? 0) + 1; if (globalThis.n > 1) return;`:      "global  globalThis.n 0 1",
		`const x = await step.run("id", () => crypto.randomUUID());` + use + `f(x);`: "",
	} {
		o, err := lab.Spec{Program: lab.Program{File: "w.js", Source: "async function workflow({ event, step }) {" + body + "}"}}.Outline()
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, u := range o.Unsaved {
			got += fmt.Sprintf("%s %s %s %d %d", kinds[u.Kind], u.Text, u.Variable, len(u.Steps), len(u.Uses))
		}
		if got != want {
			t.Errorf("%s\ngot %q, want %q", body, got, want)
		}
	}
}

func TestAFileThatAStepImportsLosesNoVariable(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "env.js"), []byte(`export const hint = ["set", "it"].join();`), 0o600); err != nil {
		t.Fatal(err)
	}
	o, err := lab.Spec{Program: lab.Program{File: "w.js", Path: filepath.Join(dir, "w.js"), Source: `import { hint } from "./env.js";
		export async function workflow(step) { await step.run("a", async () => (await import("./env.js")).hint); return hint }`}}.Outline()
	if err != nil || len(o.Steps) != 1 || len(o.Unsaved) > 0 {
		t.Errorf("got %+v and %v", o, err)
	}
}
