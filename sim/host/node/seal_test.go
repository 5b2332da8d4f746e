package node_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"reentry/sim/lab"
	"reentry/sim/testkit/sdktest"
	"reentry/tracer"
)

func stateAndText(e tracer.Event) string { return fmt.Sprint(e.Line, " ", e.State, " ", e.Text) }

// sealedInPool has the sessions of spec share a sealed Node, as those of verify do.
func sealedInPool(t *testing.T, spec lab.Spec) lab.Spec {
	spec.Simulation = &lab.Simulation{Pool: lab.NewPool()}
	t.Cleanup(spec.Simulation.Pool.Close)
	return spec
}

func TestNothingLeavesASealedProcess(t *testing.T) {
	spec := inNode(t, "w.mjs", `import { request } from "node:http"; import https from "node:https"; import net from "node:net"; import tls from "node:tls"; import http2 from "node:http2";
		import dgram from "node:dgram"; import dns from "node:dns/promises"; import { execSync, spawn } from "node:child_process"; import { Worker } from "node:worker_threads";
		export const workflow = ({ event: { data: port }, step }) => step.run("a", async () => { const at = "://127.0.0.1:" + port, failed = (e) => new Promise((_, no) => e.on("error", no)), all = []; for (const attempt of [
			async () => (await fetch("http" + at, { method: "POST" })).status,
			() => new Promise((ok) => request("http" + at, { method: "PUT" }, (r) => r.resume().on("end", () => ok(r.statusCode))).end("x".repeat(1e5))),
			() => new Promise((ok) => https.get("https" + at + "/a?b", (r) => ok(r.statusCode))),
			() => failed(net.connect(port, "127.0.0.1")),
			() => failed(tls.connect(port, "127.0.0.1")),
			() => failed(http2.connect("http" + at)),
			() => failed(net.connect("own.sock")),
			() => failed(net.createServer().listen(0, "127.0.0.1")),
			() => dgram.createSocket("udp4").bind(0, "127.0.0.1"),
			() => dns.lookup("127.0.0.1"),
			() => execSync("echo hello"),
			() => spawn("echo", ["hello"]),
			() => new Worker("", { eval: true }),
			() => process.dlopen({}, "own.node"),
		]) all.push(await (async () => attempt())().catch((e) => e.message.includes("--allow-local") || e.stack)); return all.join(); });`,
		"pre load.cjs", `require("net").connect("own.sock").on("error", () => {})`)
	t.Setenv("NODE_OPTIONS", `--allow-child-process -r "./pre load.cjs"`)
	server, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = server.Close() }()
	spec.Input, spec.Simulation = fmt.Append(nil, server.Addr().(*net.TCPAddr).Port), &lab.Simulation{}
	trace := traceOf(t, spec)
	same(t, string(trace.Summary.Result), `"200,200,200`+strings.Repeat(",true", 11)+`"`)
	same(t, strings.ReplaceAll(told(trace, stateAndText, tracer.Request, tracer.Blocked, tracer.Print), server.Addr().String(), "SERVER"), `1 connection own.sock
4 write POST http://SERVER/
5 write PUT http://SERVER/
6 read GET https://SERVER/a?b
7 connection SERVER
8 connection SERVER
9 connection SERVER
10 connection own.sock
11 connection listening on 127.0.0.1:0
12 connection 127.0.0.1
13 connection 127.0.0.1
14 program echo hello
15 program echo hello
16 program a worker
17 program the native addon own.node`)
	_ = server.SetDeadline(time.Now().Add(10 * time.Millisecond)) // a connection would be waiting by now
	if _, err := server.Accept(); err == nil {
		t.Error("the server got a connection")
	}
}

func TestASealedJobSeesItsOwnWritesAndChangesNoFile(t *testing.T) {
	t.Parallel()
	spec := inNode(t, "w.mjs", `import fs, { appendFileSync } from "node:fs"; import fsp from "node:fs/promises"; import os from "node:os"; import { promisify } from "node:util";
		const tree = () => fs.readdirSync("data", { recursive: true }).sort().map((name) => name.replace("\\", "/") + (fs.statSync("data/" + name).isFile() ? "=" + fs.readFileSync("data/" + name) : "")).join(" ");
		export async function workflow({ step }) {
			const first = await step.run("change", async () => {
				const first = tree();
				appendFileSync("data/log", "2");
				await fsp.mkdir("data/new/deep", { recursive: true });
				await new Promise((ok) => fs.createWriteStream(new URL("data/new/stream", import.meta.url)).end("s", ok));
				await promisify(fs.rename)("data/old", "data/moved");
				await fsp.rm("data/gone", { recursive: true });
				const temporary = await fsp.open(fs.mkdtempSync(os.tmpdir() + "/reentry-test-") + "/t", "w");
				await temporary.sync().then(() => temporary.close());
				return first;
			});
			await step.sleep("until the next job", "1d");
			return [first, tree(), await fsp.rmdir("data").catch((e) => e.code), await fsp.readFile("data/gone/b").catch((e) => e.message.includes("copies"))].join(" | ");
		}`, "data/log", "1", "data/old/a", "a", "data/gone/b", "b")
	lined := spec
	lined.Lines, lined.Simulation = true, &lab.Simulation{}
	spec = sealedInPool(t, spec)
	for _, spec := range []lab.Spec{spec, spec, lined} {
		trace := traceOf(t, spec, "run", "advance 1d")
		same(t, trace.Summary.Result, `"gone gone/b=b log=1 old old/a=a | log=12 moved moved/a=a new new/deep new/stream=s | ENOTEMPTY | false"`)
		same(t, told(trace, func(e tracer.Event) string { return fmt.Sprint(e.Line, e.State, filepath.Base(e.Text)) }, tracer.Blocked),
			"6writelog\n7writedeep\n4writestream\n9writeold\n9writemoved\n10writegone\n16writedata")
	}
	entries, _ := os.ReadDir(filepath.Join(spec.Dir, "data"))
	same(t, fmt.Sprint(entries), "[d gone/ - log d old/]")
}

func TestThePermissionModelIsOnAndNodeOptionsCannotWidenIt(t *testing.T) {
	spec := inNode(t, "w.js", `const workflow = () => [process.permission.has("fs.write", __filename), process.permission.has("child")]`)
	t.Setenv("NODE_OPTIONS", "--allow-child-process --allow-fs-write "+spec.Dir)
	same(t, traceOf(t, sealedInPool(t, spec)).Summary.Result, "[false,false]")
}

func TestNoStateSurvivesAJob(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]string{"in the same process": "", "in another process": "Object.freeze(Math)"} {
		spec := sealedInPool(t, inNode(t, "w.mjs", `import { count } from "modern"; import common from "common"; import os from "node:os";
			export async function workflow({ step }) {
				const found = [count(), common.count(), process.env.left, globalThis[Symbol.for("left")], [].left, JSON.stringify.left, os.left, Object.isFrozen(Math),
					process.listenerCount("left"), process.cwd().endsWith("node_modules")].join();
				process.env.left = globalThis[Symbol.for("left")] = Array.prototype.left = os.left = "left";
				JSON.stringify = Object.assign(JSON.stringify.bind(JSON), { left: true });
				process.on("left", () => {}).chdir("node_modules");
				common.later(() => (process.env.left = "by a timer"));`+leave+`
				return [found, process.pid];
			}`,
			"node_modules/modern/package.json", `{"type": "module"}`,
			"node_modules/modern/index.js", `export * from "./count.js"; export const one = 1`,
			"node_modules/modern/count.js", `import { one } from "./index.js"; import { count as inner } from "common"; let n = 0; export const count = () => (n += one) + inner()`,
			"node_modules/common/index.js", `let n = 0; exports.count = () => ++n; exports.later = (fn) => setInterval(fn, 1).unref()`))
		first, second := traceOf(t, spec).Summary.Result, traceOf(t, spec).Summary.Result
		if found, _, _ := strings.Cut(string(second), `",`); found != `["2,2,,,,,,false,0,false` || (first == second) != (leave == "") {
			t.Errorf("%s: the first job found %s, and the second %s", name, first, second)
		}
	}
}

func TestAnEventSentOutsideAStepIsAnEffectOfEachRun(t *testing.T) {
	t.Parallel()
	dir := sdktest.Project(t, "4", map[string]string{"f.ts": `import { Inngest } from "inngest";
		const inngest = new Inngest({ id: "app" });
		export const f = inngest.createFunction({ id: "f", triggers: [{ event: "go" }] }, async ({ step }) => {
			await inngest.send([{ name: "keyed", id: "order-1" }]);
			await inngest.send({ name: "plain" });
			await step.sendEvent("tell", { name: "told" });
		});`})
	program, err := lab.ReadProgram(filepath.Join(dir, "f.ts"))
	if err != nil {
		t.Fatal(err)
	}
	effects := told(traceOf(t, lab.Spec{Program: program}), func(e tracer.Event) string { return stateAndText(e) + " " + e.Value }, tracer.Effect)
	same(t, effects, "4 done inngest.send keyed order-1\n5 done inngest.send plain \n4 ignored inngest.send keyed order-1\n5 done inngest.send plain ")
}
