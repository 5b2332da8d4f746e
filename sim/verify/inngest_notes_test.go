package verify_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"reentry/sim/testkit/sdktest"
	"reentry/sim/testkit/sweep"
)

const helpers = `export async function post(path) {
	await null;
	await fetch("https://shop.test" + path, { method: "POST" });
}
export async function both() { await post("/mail");
	await post("/charge") }
export const keyed = (path) => fetch("https://shop.test" + path, { method: "POST", headers: { "Idempotency-Key": "k" } });
export async function odd(step) { // reentry:ignore repeated-effect
	await step.run("odd", () => post("/odd")) }`

func TestWhatAnInngestFunctionIsTold(t *testing.T) {
	sweep.Only(t)
	const (
		wait     = `step.waitForEvent("wait", { event: "done", match: "data.id", timeout: "1h" })`
		declined = `class Declined extends Error { name = "Declined" }
			try { await step.run("a", () => { throw new Declined("no") }) } catch (e) { return e instanceof Declined`
	)
	for name, c := range map[string]struct{ config, body, want, says, omits string }{
		"a helper in a loop": {body: `await step.run("a", async () => { for (const n of [1, 2])
			await post("/mail/" + n) })`, want: ":4 repeated-effect", says: "made on line 3 of lib.js"},
		"two effects in a helper":   {body: `await step.run("a", () => both())`, want: ":3 repeated-effect, :3 repeated-effect"},
		"a comment in another file": {body: `await odd(step)`, says: "accepts repeated-effect on line 9 of lib.js"},
		"a late wait":               {body: `await step.run("ask", () => void keyed("/a")); await ` + wait, says: `(?s)"ask" causes.*with the trigger's data`},
		"a wait beside its cause": {body: `await step.run("b", () => void keyed("/b"));
			await Promise.all([step.run("ask", () => void keyed("/a")), ` + wait + `])`, omits: "missed"},
		"cancels all":           {config: `cancelOn: [{ event: "stop" }]`, says: `Any "stop" event`},
		"cancels one":           {config: `cancelOn: [{ event: "stop", match: "data.id" }, { event: "end", if: "async.data.all" }]`, omits: "Any"},
		"a model outside steps": {body: `await fetch("https://a.test/v1/chat/completions", { method: "POST" }); await step.run("a", () => 1)`, says: `extra cost \(line 3\)`},
		"a model in its step":   {body: `await step.run("a", () => fetch("https://a.test/v1/chat/completions", { method: "POST" }).then(() => 1))`, omits: "cost"},
		"a class":               {body: declined + " }", want: ":4 error-identity", says: "StepError"},
		"a class or a name":     {body: declined + ` || e.name === "Declined" }`},
		"a crash in a step":     {body: `await step.run("a", () => new Promise(() => void Promise.reject(new Error("lost"))))`},
		"no steps":              {body: `await post("/a"); await keyed("/b")`, want: ":3 repeated-effect", says: "a retry runs all of it"},
		"a compared date":       {body: `const { at } = await step.run("a", () => ({ at: new Date() })); return at > new Date(2e12)`, want: ":3 lossy-result"},
		"a returned date":       {body: `return step.run("a", () => ({ at: new Date() }))`, omits: "JSON"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			opts := optionsFor("f.js", `import { Inngest } from "inngest"; import { post, both, keyed, odd } from "./lib.js";
				export const f = new Inngest({ id: "app" }).createFunction({ id: "f", retries: 1, triggers: [{ event: "go" }], `+c.config+` }, async ({ step }) => {
				`+c.body+"\n})")
			opts.Program.Path = filepath.Join(sdktest.Project(t, "4", map[string]string{"f.js": opts.Program.Source, "lib.js": helpers}), "f.js")
			r := verified(t, opts)
			text := notesOf(r)
			for _, f := range r.Findings {
				text += "\n" + f.Text
			}
			if told(r) != c.want || !regexp.MustCompile(c.says).MatchString(text) || c.omits != "" && regexp.MustCompile(c.omits).MatchString(text) {
				t.Errorf("found %q\n%s\n%s", told(r), text, r.Summary())
			}
		})
	}
}
