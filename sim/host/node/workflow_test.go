package node_test

import (
	"fmt"
	"strings"
	"testing"

	"reentry/sim/lab"
	"reentry/tracer"
)

func TestNodeRecordsWhatGojaDoes(t *testing.T) {
	t.Parallel()
	const throughWaits = `const all = await Promise.all([step.run("a", () => 1), step.run("b", async () => 2)]);
		console.log(await Promise.race([step.sleep("s", "1h"), step.waitForEvent("w", { event: "w", timeout: "1d" })]));
		return all;`
	tests := map[string]struct {
		body, interrupt, warns string
		actions                []string
	}{
		"parallel and a race": {body: throughWaits, actions: []string{"run", "send w 7"}},
		"straight through":    {body: throughWaits, interrupt: "none", actions: []string{"run", "advance 2h"}},
		"a kill and a retry": {body: `await step.run({ id: "a", retries: 1 }, () => effect("pay", "k"));
			throw new Error("no");`, actions: []string{"crash between a", "fail a 1"}},
		"a replay that goes another way": {warns: "nondeterminism", body: `globalThis.runs = (globalThis.runs ?? 0) + 1;
			for (const id of runs < 4 ? ["a", "a", "b"] : ["b", "a"]) console.log(await step.run(id, () => id + runs));
			console.log(await step.run("c", () => { throw new Error("no"); }).catch((e) => e.message));
			await step.run("d", () => 1);`},
		"swallowed": {interrupt: "panic", warns: "swallowed", body: `try { await step.run("a", () => 1); } catch {}
			await step.run("b", () => 2);`},
		"late": {interrupt: "panic", warns: "late-step", body: `try { await step.run("a", () => 1); }
			finally { await step.run("b", () => 2); }`},
		"generator": {interrupt: "channel", warns: "unawaited-step", body: `step.run("lost", () => 0);
			try { yield step.run("a", () => { throw new Error("no"); }); } catch (e) { return e.message; }`},
		"nested": {warns: "nested-step", body: `await step.run("a", async () => { await null; await step.run("b", () => 1); });`},
		"lossy":  {warns: "lossy-result", body: `await step.run("a", () => new Map());`},
		"identity": {warns: "error-identity", body: `class Declined extends Error {}
			try { await step.run("a", () => { throw new Declined("no"); }); }
			catch (e) { return [e instanceof Error, e instanceof RangeError, e instanceof Declined]; }`},
		"unawaited": {warns: "unawaited-step", body: `[1].forEach(async () => { await step.run("a", () => 1); });`},
	}
	// The cases are in one file, so that they share a process. A generator needs a file of its own.
	source := "async function workflow({ event, step }) {\n"
	for name, test := range tests {
		if test.interrupt != "channel" {
			source += fmt.Sprintf("if (event.data === %q) {\n%s\nreturn; }\n", name, test.body)
		}
	}
	shared := inNode(t, "w.js", source+"}")
	simulations := map[string]*lab.Simulation{}
	for _, runtime := range runtimes {
		simulations[runtime] = sealedInPool(t, shared).Simulation
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			spec := shared
			if test.interrupt == "channel" {
				spec = inNode(t, "w.js", "function* workflow(step) {\n"+test.body+"\n}")
			}
			spec.Interrupt, spec.Input, spec.Simulation = test.interrupt, fmt.Appendf(nil, "%q", name), simulations[lab.Node]
			story := func(trace *tracer.Trace) string {
				return told(trace, func(e tracer.Event) string {
					return fmt.Sprint([]any{e.Kind, e.Run, e.Step, e.Line, e.State, e.Code, e.Value})
				}, tracer.Enter, tracer.MemoHit, tracer.MemoMiss, tracer.StepRun, tracer.StepFail, tracer.MemoSave, tracer.Interrupt, tracer.Resume,
					tracer.Parked, tracer.Wait, tracer.Woke, tracer.Print, tracer.Effect, tracer.Warning, tracer.Return, tracer.Crash) + trace.Summary.Cause
			}
			inNode := traceOf(t, spec, test.actions...)
			spec.Runtime, spec.Simulation = lab.Goja, simulations[lab.Goja]
			same(t, story(inNode), story(traceOf(t, spec, test.actions...)))
			same(t, told(inNode, func(e tracer.Event) string { return string(e.Code) }, tracer.Warning), test.warns)
			same(t, inNode.Header.Runtime+inNode.Header.Node[:1], "nodev")
		})
	}
}

func TestATimerOutsideAStepIsWaitedForAndWarnedOf(t *testing.T) {
	t.Parallel()
	trace := traceOf(t, inNode(t, "w.js", `async function workflow(step) {
		await new Promise((resolve) => setTimeout(resolve, 500));
	}`))
	same(t, told(trace, func(e tracer.Event) string { return fmt.Sprint(e.Kind, e.Line, e.Code) }, tracer.TaskQueued, tracer.TaskRun, tracer.Warning),
		"task_queued2\nwarning2real-time\ntask_run2")
}

func TestV8CollectsWhatNothingHolds(t *testing.T) {
	t.Parallel()
	spec := inNode(t, "w.js", `const app = { kept: new Set() };
		let runs = 0;
		async function workflow(step) {
			const first = step.run("fetch", () => 1);
			if (runs++ === 0) app.kept.add(first);
			await first;
			await step.run("process", () => 2);
		}`)
	spec.Holders, spec.Limits.Time = true, lab.DefaultLimits.Time*6
	trace := traceOf(t, spec)
	same(t, [2]int{trace.Summary.Promises, trace.Summary.Finalized}, [2]int{5, 4})
	same(t, told(trace, func(e tracer.Event) string { return fmt.Sprint(e.Run, e.Path()) }, tracer.Held, tracer.HeapSkipped), `0 [app .kept Set promise "fetch"]`)
}

func TestLinesAreThoseOfTheUsersTypeScript(t *testing.T) {
	t.Parallel()
	spec := inNode(t, "w.ts", `import { mail } from "@/mail";
		interface Unused { a: number }
		export async function workflow(step: any) {
			const to: string = "ann";
			await mail(step, to);
		}`, "lib/mail.ts", "\ufeff// é\r\nexport async function* unused() {}\r\nexport async function mail(step: any, to: string) {\r\n  await step.run('mail',\r\n    () => to);\r\n}",
		"tsconfig.json", `{"compilerOptions": {"paths": {"@/*": ["./lib/*"]}}}`)
	spec.Lines, spec.Stacks, spec.Interrupt = true, true, "none"
	trace := traceOf(t, spec)
	same(t, told(trace, func(e tracer.Event) string { return fmt.Sprint(textAt(e), e.Vars()) }, tracer.Line),
		":4 workflow[]\n:5 workflow[{to \"ann\"}]\nlib/mail.ts:4 mail[{to \"ann\"}]\nlib/mail.ts:5 (anonymous)[{to \"ann\"}]")
	same(t, told(trace, func(e tracer.Event) string { return fmt.Sprint(textAt(e), e.Frames()) }, tracer.MemoMiss),
		"lib/mail.ts:4 [{mail lib/mail.ts 4 } {workflow  5 }]")
	same(t, told(trace, func(e tracer.Event) string { return e.Text + strings.Split(e.Value, "\n")[0] }, tracer.Source), "lib/mail.ts// é")
	same(t, len(lab.Imports(spec.Program)), 1)
}

func TestPackagesAndModulesLoad(t *testing.T) {
	packages := []string{
		"node_modules/old/index.js", `Object.assign(exports, { ["na" + "me"]: "old" });`,
		"node_modules/both/package.json", `{"exports": {"import": "./m.mjs", "require": "./c.cjs"}}`,
		"node_modules/both/m.mjs", `export default await "esm";`, "node_modules/both/c.cjs", `module.exports = "cjs";`,
		"node_modules/react/jsx-runtime.js", `exports.jsx = (tag, { children }) => tag + " " + children;`,
		"lib/here.js", `exports.dir = require("node:path").basename(__dirname);`,
	}
	for file, test := range map[string]struct{ source, prints string }{
		"a.mjs": {`import both from "both"; import { name } from "old"; import { dir } from "./lib/here.js";
			console.log(both, name, dir, (await import("node:path")).basename(import.meta.url))`, ":2 esm old lib a.mjs"},
		"a.cjs": {`Promise.resolve().then(() => console.log("promise")); process.nextTick(() => console.log("tick"));
			console.log(require("both"), require("./lib/here").dir, require.main === module, typeof fs)`, ":2 cjs lib true undefined\n:1 tick\n:1 promise"},
		"a.tsx": {`const to: string = "ann";
			console.log(<b>{to}</b>)`, ":2 b ann"},
		"a.ts": {`import { execSync } from "child_process"; console.log("one");
			execSync("echo two", { stdio: "inherit" }); process.stderr.write("three" as string)`, ":1 one\n:0 two\n:2 three"},
	} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			trace := traceOf(t, inNode(t, append([]string{file, test.source}, packages...)...))
			same(t, told(trace, textAt, tracer.Print, tracer.Crash), test.prints)
			same(t, trace.Summary.Outcome, tracer.Completed)
		})
	}
}
