package node_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"reentry/sim/lab"
	"reentry/tracer"
)

var padding = "\n//" + strings.Repeat(" ", 100<<10)

func TestLargePackagesStayLoaded(t *testing.T) {
	t.Parallel()
	const body = `export const workflow = async () => {
		const found = [large.loads(), common.loads(), small.loads(), fake.loads(), [].patched, process.env.patched, globalThis.own, globalThis.rows++, small.shared === common];
		globalThis.own = true;
		return found.join();
	}`
	const counter = `let n = 0; exports.loads = () => ++n;`
	spec := sealedInPool(t, inNode(t,
		"w.mjs", `import * as large from "facade"; import common from "common"; import small from "small"; import fake from "db-mock";`+body,
		"other.mjs", `const common = require("common"); export const workflow = async () => common.loads();`,
		"node_modules/facade/package.json", `{"type": "module"}`,
		"node_modules/facade/index.js", `export * from "large"; globalThis.rows ??= 0;`,
		"node_modules/large/package.json", `{"type": "module"}`,
		"node_modules/large/index.js", `export { loads } from "helper"; Array.prototype.patched = process.env.patched = "yes";`+padding,
		"node_modules/helper/index.js", counter,
		"node_modules/common/index.js", counter+padding,
		"node_modules/small/index.js", counter+`exports.shared = require("common");`,
		"node_modules/db-mock/index.js", counter+padding))
	same(t, traceOf(t, spec).Summary.Result, `"1,1,1,1,yes,yes,,0,true"`)
	same(t, traceOf(t, spec).Summary.Result, `"2,2,1,1,yes,yes,,0,true"`)
	var err error
	if spec.Program, err = lab.ReadProgram(filepath.Join(spec.Dir, "other.mjs")); err != nil {
		t.Fatal(err)
	}
	same(t, traceOf(t, spec).Summary.Result, "3")
}

func TestALargePackageWithARegistryIsLoadedAgain(t *testing.T) {
	t.Parallel()
	spec := sealedInPool(t, inNode(t, "w.mjs", `import { define } from "orm"; define("User"); export const workflow = async () => 1`,
		"node_modules/orm/index.js", `let defined; exports.define = () => { if (defined) throw new Error("defined twice"); defined = true };`+padding))
	for range 3 {
		summary := traceOf(t, spec).Summary
		same(t, string(summary.Result)+summary.Cause, "1")
	}
}

// In real time each of these would pass the time limit.
func TestASealedJobSkipsItsWaits(t *testing.T) {
	t.Parallel()
	spec := sealedInPool(t, inNode(t, "w.mjs", `import timers from "node:timers"; import { setTimeout as sleep, setInterval as every } from "node:timers/promises";
		import { promisify } from "node:util"; import { readFile } from "node:fs/promises"; import https from "node:https";
		const minute = 60000, pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
		const waits = {
			order: async () => { const all = []; await Promise.all([3, 1, 2].map((n) => pause(n * minute).then(() => all.push(n)))); return all.join("") },
			promises: async () => { for await (const _ of every(minute)) break; await promisify(setTimeout)(minute); return sleep(minute, "value") },
			polling: async () => { let n = 0; for (const end = Date.now() + 2 * minute; Date.now() < end; n++) await pause(20000); return n },
			spinning: () => { for (const end = performance.now() + minute; performance.now() < end; ); return "" },
			interval: () => new Promise((done) => { let n = 0; const id = timers.setInterval(() => ++n === 2 && done(n, clearInterval(+id)), minute) }),
			aborted: () => sleep(9 * minute, "", { signal: AbortSignal.timeout(minute) }).catch((e) => e.name),
			answered: async () => {
				let late = false; const timer = setTimeout(() => (late = true), 30000);
				await fetch("https://example.com", { signal: AbortSignal.timeout(30000) }); await readFile("w.mjs");
				await new Promise((done) => https.get("https://example.com", (r) => r.resume().on("end", done)));
				clearTimeout(timer); return late;
			},
		};
		export async function workflow({ step }) {
			const all = [];
			for (const [id, wait] of Object.entries(waits)) all.push(await step.run(id, async () => { const start = Date.now(); return await wait() + "@" + Math.round((Date.now() - start) / minute) }));
			await pause(minute);
			return all.join(" ");
		}`))
	trace := traceOf(t, spec)
	same(t, trace.Summary.Result, `"123@3 value@3 6@2 @1 2@2 AbortError@1 false@0"`)
	same(t, told(trace, func(e tracer.Event) string { return fmt.Sprint(e.Line, " ", e.Code) }, tracer.Warning), "21 real-time")
}

func TestASealedJobFindsDotenvEmpty(t *testing.T) {
	spec := inNode(t, "w.mjs", `import fs from "node:fs"; import { text } from "node:stream/consumers";
		export const workflow = ({ step }) => step.run("read", async () => {
			process.loadEnvFile?.();
			const before = [fs.readFileSync(".env"), await fs.promises.readFile(new URL(".env.local", import.meta.url)), await text(fs.createReadStream("in/.env.production"))];
			fs.copyFileSync(".env", "copy"); fs.renameSync(".env.local", "moved");
			return [...before, fs.readFileSync("copy"), fs.readFileSync("moved"), process.env.fromFile, fs.existsSync(".env.test"), fs.readFileSync("env.txt")].join();
		});`, ".env", "fromFile=1", ".env.local", "fromFile=2", "in/.env.production", "fromFile=3", "env.txt", "other")
	t.Setenv("NODE_OPTIONS", "--env-file=.env")
	same(t, traceOf(t, sealedInPool(t, spec)).Summary.Result, `",,,,,,false,other"`)
}
