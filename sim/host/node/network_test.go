package node_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/sim/verify"
	"reentry/tracer"
)

func TestARequestThatChangesSomethingIsAnEffect(t *testing.T) {
	t.Parallel()
	var served atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { served.Add(1) }))
	defer server.Close()
	spec := inNode(t, "w.js", `async function workflow({ event: { data: url }, step }) {
		await step.run("a", async () => {
			await fetch(url);
			for (const _ of [1, 2]) await fetch(new Request(url, { method: "put", headers: { "idempotency-key": "k" } }));
			await new Promise((resolve) => require("http").get(url, (response) => response.resume().on("end", resolve)));
			await require("client").post(url + "/charge");
		});
	}`, "node_modules/client/index.js", `exports.post = (url) => new Promise((resolve) => setTimeout(() => {
		const request = require("http").request(url, { method: "POST" }, (response) => response.resume().on("end", resolve));
		request.setHeader("Idempotency-Key", "late").end("body");
	}))`)
	spec.Input, spec.Simulation = fmt.Appendf(nil, "%q", server.URL), &lab.Simulation{Local: true}
	effects := told(traceOf(t, spec), func(e tracer.Event) string { return textAt(e) + " " + e.Step + e.Value + string(e.State) }, tracer.Effect, tracer.Request)
	same(t, strings.ReplaceAll(effects, server.URL, ""), ":4 PUT / akdone\n:4 PUT / akignored\n:2 POST /charge alatedone")
	same(t, served.Load(), 5)
}

// mockNetwork is loaded before the runner, and takes the place of all that could leave the machine.
const mockNetwork = `
globalThis.reached = [];
globalThis.fetch = async (url) => (reached.push("fetch " + url), new Response("mock"));
require("net").Socket.prototype.connect = function () {
  reached.push("socket");
  setImmediate(() => this.destroy(new Error("mock")));
  return this;
};
require("dgram").Socket.prototype.send = (...values) => (reached.push("datagram"), values.at(-1)(new Error("mock")));
require("dns").promises.resolve4 = async () => { reached.push("dns"); throw new Error("mock"); };`

func TestWhatMayLeaveTheMachine(t *testing.T) {
	spec := inNode(t, "w.mjs", `import net from "node:net"; import dgram from "node:dgram"; import dns from "node:dns";
		const connect = (host) => new Promise((resolve) => net.connect(5432, host).on("error", resolve));
		export async function workflow() {
			const bodies = [await (await fetch("https://shop.test/a")).text(), await (await fetch("https://api.inngest.com/e")).text()];
			const errors = [await connect("db.test"), await connect("inn.gs"), await connect("127.0.0.1"), await dns.promises.resolve4("db.test").catch((e) => e),
				await new Promise((resolve) => dgram.createSocket("udp4").send("x", 53, "db.test", resolve))];
			return [bodies, errors.map((e) => e.code ?? e.message), reached].join(" | ");
		}`, "mock.cjs", mockNetwork)
	t.Setenv("NODE_OPTIONS", "--require ./mock.cjs")
	for online, want := range map[bool]tracer.JSON{
		false: `", | ECONNREFUSED,ECONNREFUSED,mock,ECONNREFUSED,ECONNREFUSED | socket"`,
		true:  `"mock, | mock,ECONNREFUSED,mock,mock,mock | fetch https://shop.test/a,socket,socket,dns,datagram"`,
	} {
		spec.Simulation = &lab.Simulation{Local: true, Online: online}
		trace := traceOf(t, spec)
		same(t, trace.Summary.Result, want)
		same(t, strings.Contains(told(trace, textAt, tracer.Request), ":4 GET https://shop.test/a"), !online)
	}
}

func TestVerifyFindsADoubleChargeInAnImportedFile(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	spec := inNode(t, "w.ts", `import { post } from "./api";
		export async function workflow({ event, step }) {
			await step.run("reserve", () => post(event.data + "/reserve", { "Idempotency-Key": "order-1" }));
			await step.run("charge", () => post(event.data + "/charge", {}));
		}`, "api.ts", "\nexport const post = async (url, headers) => (await fetch(url, { method: 'POST', headers })).status")
	trial := verify.Trial{Input: fmt.Appendf(nil, "%q", server.URL), Actions: actionsOf(t, "crash between reserve", "crash between charge", "run")}
	report, err := verify.Show(t.Context(), verify.Options{Lab: testLab, Program: spec.Program, Runtime: lab.Node}, trial, "")
	if err != nil || len(report.Findings) != 1 {
		t.Fatal(err, report.Findings)
	}
	f := report.Findings[0]
	same(t, fmt.Sprint(f.Code, " ", f.File, ":", f.Line, strings.Contains(f.Text, "/charge")), "repeated-effect :4 true")
}

func TestASimulationHasItsOwnClockAndRandomNumbers(t *testing.T) {
	t.Parallel()
	spec := inNode(t, "w.js", `let entries = 0;
		async function workflow(step) {
			await step.sleep("rest", "2d");
			return [new Date().toISOString().slice(0, 10), ++entries, globalThis.jobs = (globalThis.jobs ?? 0) + 1, Math.random()];
		}`)
	spec.Simulation = &lab.Simulation{Pool: lab.NewPool()}
	defer spec.Simulation.Pool.Close()
	first := traceOf(t, spec, "run", "advance 2d").Summary.Result
	same(t, traceOf(t, spec, "run", "advance 2d").Summary.Result, first)
	same(t, string(first[:18]), `["2026-01-07",1,1,`)
}
