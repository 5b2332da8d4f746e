package inngest_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"reentry/sim/host/inngest"
	"reentry/sim/lab"
	"reentry/sim/testkit/sdktest"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

func TestFeatures(t *testing.T) {
	const approved = `send order/approved {"id":"A","by":"Ada"}`
	cases := []struct {
		function, actions string
		results           map[string]json.RawMessage
		want, on3         string
	}{
		{function: "steps", want: `| load | ship | → completed ["order/placed","shipped A"]`},
		{function: "shop-steps", actions: "crash between load; run", want: `| load (killed) | load | ship | → completed ["order/placed","shipped A"]`},
		{function: "steps", actions: "crash before load; crash after load; run", want: `| (killed) | load (killed) | ship | → completed ["order/placed","shipped A"]`},
		{function: "steps", actions: "fail ship", want: `| load | ship +15s | ship +30s | ship +1m0s | ship +2m0s | ship | → failed made to fail`},
		{function: "steps", results: map[string]json.RawMessage{"load": []byte(`{"id":"Z"}`)}, want: `| | ship | → completed ["order/placed","shipped Z"]`},
		{function: "loop", want: `| a:\:b | a:\:b | a:\:b | → completed 6`},
		{function: "cron", want: `| → completed "inngest/scheduled.timer"`},
		{function: "sleeps", actions: "pass 4d", want: `| +24h0m0s nap=sleep | +48h0m0s morning=sleep | → completed "up"`},
		{function: "sleeps", actions: "run; cancel", want: `| (cancelled) → failed the workflow was cancelled`},
		{function: "match", actions: `run; send order/approved {"id":"B"}; run; ` + approved, want: `| (unmatched) | | approval=event | → completed "Ada"`},
		{function: "match", actions: approved + "; advance 1d", want: `| (missed-event) +24h0m0s approval=timeout | → completed "nobody"`},
		{function: "match", results: map[string]json.RawMessage{"approval": []byte(`{"by":"Bo"}`)}, want: `| | → completed "Bo"`},
		{function: "if", actions: `run; send order/approved {"sum":100}; send order/approved {"sum":100.5}`, want: `| (unmatched) | approval=event | → completed 100.5`},
		{function: "bad-if", want: `| (bad-expression) → failed InvalidExpression`},
		{function: "twice", actions: "run; send order/approved 1; send order/approved 2", want: `| w=event | w=event | → completed [1,2]`},
		{function: "send-first", want: `| tell (sent) | (missed-event) → waiting`},
		{function: "send-beside", actions: "fail tell 1", want: `| | tell +15s | tell (sent) approval=event | → completed "me"`},
		{
			function: "invoke", actions: "run; " + approved + "; pass 2h",
			want: `| ask |approve ask::approval=event |approve ask::load |approve | ask |approve +1h0m0s | |approve (outlived) +1h0m0s → waiting`,
		},
		{function: "invoke-badly", want: `| known |refuse known::check |refuse | unknown | → completed ["no stock","could not find function with ID: shop-gone"]`},
		{function: "retries", want: `| call +15s | call +10m0s | call | → completed 2`},
		{function: "throws", want: `| +15s | → failed outside`},
		{function: "cause", want: `| pay | → completed ["declined","too much"]`},
		{
			function: "on-failure", actions: "run; advance 1m; run",
			want: `| pay | |on-failure-failure +1m0s | onFailure::cool off=sleep |on-failure-failure onFailure::apologise |on-failure-failure | → failed declined`,
		},
		{function: "cancel-on", actions: `run; send order/cancelled {"id":"B"}; run; send order/cancelled {"id":"A"}`, want: `| (unmatched) | | (cancelled) → failed the workflow was cancelled`},
		{function: "cancel-on", actions: `pass 2d; send order/cancelled {"id":"A"}`, want: `| +24h0m0s nap=sleep | | (unheard-event) → completed null`},
		{function: "middleware", want: `| name | → completed "hello Ada"`},
		{function: "parallel", want: `| | | a b | → completed ["a","b"]`},
		{function: "parallel", actions: "order b a", want: `| | | b a | → completed ["a","b"]`},
		{function: "race", want: `| | | slow fast | crown | → completed "fast"`, on3: `| | | slow fast | | crown | → completed "fast"`},
		{function: "imported-step", want: `| a | → completed 1`},
		{function: "nested", want: `| outer (nested-step) | → failed step "inner" was refused`},
		{function: "stuck", want: `| a (deadlock) → crashed`},
		{function: "wrap", actions: "crash between ask; run", want: `| ask (killed) | ask | → completed "hi!"`},
		{function: "send-signal", want: `| s | → completed "unheard"`},
		{function: "signal", actions: `run; send s {"by":"Ada"}`, want: `| s=event | → completed {"data":{"by":"Ada"},"signal":"s"}`},
		{function: "signal", actions: "run; advance 1h", want: `| +1h0m0s s=timeout | → completed null`},
	}
	onEachVersion(t, func(t *testing.T, version string) {
		program, pool := project(t, version, nil)("features.ts"), lab.NewPool() // so that one Node does for most
		defer pool.Close()
		for _, c := range cases {
			if version[0] == '3' {
				c.want = cmp.Or(c.on3, c.want)
			}
			var actions []string
			if c.actions != "" {
				actions = strings.Split(c.actions, "; ")
			}
			trace := run(t, lab.Spec{Program: program, Function: c.function, Input: order, Results: c.results, Simulation: &lab.Simulation{Pool: pool}}, actions...)
			for _, e := range eventsOf(trace, tracer.StepRun) {
				if c.function == "on-failure" && e.Line == 0 {
					t.Errorf("step %q has no line, so its handler was not watched", e.Step)
				}
			}
			if got := story(trace); !strings.HasPrefix(got, c.want) {
				t.Errorf("%s, %s:\n got %s\nwant %s", c.function, c.actions, got, c.want)
			}
		}
	})
}

func TestV8FinalizesEachPromiseAndLinesAreTheUsers(t *testing.T) {
	onEachVersion(t, func(t *testing.T, version string) {
		trace := run(t, lab.Spec{Program: project(t, version, nil)("features.ts"), Function: "steps", Input: order})
		if s := trace.Summary; s.Runs != 3 || s.MemoHits != 3 || s.Promises != 5 || s.Finalized != 5 {
			t.Errorf("the summary is %+v", s)
		}
		var places []string
		for _, e := range eventsOf(trace, tracer.StepRun) {
			places = append(places, fmt.Sprint(e.File, ":", e.Line))
		}
		if want := []string{":8", "lib/ship.ts:2"}; !slices.Equal(places, want) {
			t.Errorf("the steps are at %q, want %q", places, want)
		}
		if notes := eventsOf(trace, tracer.Note); (len(notes) == 1) != (version == "4") {
			t.Errorf("only version 4 checkpoints by default, and the notes are %+v", notes)
		}
	})
}

func TestEachStatementHasItsRun(t *testing.T) {
	sweep.Only(t)
	trace := run(t, lab.Spec{Program: project(t, "4", nil)("features.ts"), Function: "steps", Input: order, Lines: true})
	var runs []int
	for _, e := range eventsOf(trace, tracer.Line) {
		if strings.Contains(fmt.Sprint(e.Vars()), "features_default") {
			t.Fatalf("line %d has a variable that the user did not write: %v", e.Line, e.Vars())
		}
		if e.Line == 9 && e.File == "" {
			runs = append(runs, e.Run)
		}
	}
	if runs = slices.Compact(runs); !slices.Equal(runs, []int{1, 2}) {
		t.Errorf("line 9 is reached by the runs %v", runs)
	}
}

func TestADatabaseResumesAnInvokedFunction(t *testing.T) {
	sweep.Only(t)
	spec := lab.Spec{Program: project(t, "4", nil)("features.ts"), Function: "invoke", Input: order, DB: filepath.Join(t.TempDir(), "memo.db")}
	run(t, spec)
	run(t, spec, `send order/approved {"by":"Ada"}`)
	const want = `ask#2::approval=event |approve ask#2::load |approve | → completed ["B Ada","C Bo"]`
	if got := story(run(t, spec, `send order/approved {"by":"Bo"}`)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestNothingIsSentToInngest(t *testing.T) {
	var heard atomic.Int32
	mock := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { heard.Add(1) }))
	t.Cleanup(mock.Close)
	for _, name := range []string{"DEV", "BASE_URL", "API_BASE_URL", "EVENT_API_BASE_URL"} {
		t.Setenv("INNGEST_"+name, mock.URL)
	}
	t.Setenv("INNGEST_EVENT_KEY", "made-up")
	t.Setenv("INNGEST_SIGNING_KEY", "signkey-prod-1234")
	source := strings.ReplaceAll(`
		const http = require("node:http");
		const { Inngest } = require("inngest");
		const { define } = require("./client");
		const own = (url) => new Promise((resolve) => http.get(url, () => resolve(Response.json({ status: 200, ids: [] }))));
		const event = { name: "hello", data: {} };
		const ownWay = { baseUrl: "MOCK", isDev: false, eventKey: "k", signingKey: "signkey-prod-12", fetch: own };
		const client = new Inngest({ id: "c", ...ownWay });
		const early = Promise.all([
			client.send(event),
			...[{}, { baseUrl: "MOCK", eventKey: "k" }, ownWay].map((options) => new Inngest({ id: "a", ...options }).send(event)),
			import("inngest").then((other) => new other.Inngest({ id: "b", ...ownWay }).send(event)),
		]);
		if (client.apiBaseUrl.startsWith("MOCK")) throw new Error("the SDK's exporter of traces would post to this");
		module.exports = define({ id: "sends" }, async ({ step }) => {
			await step.sendEvent("tell", event);
			await step.run("again", () => Promise.all([early, client.send(event)]));
			await step.sendSignal("signal", { signal: "s" }); // through the client's API, not its event fetch
			return step.run("control", async () => (await fetch("MOCK")).status);
		}, client);`, "MOCK", mock.URL)
	for _, version := range sdktest.Versions {
		heard.Store(0)
		const want = "| tell (sent) | again (sent) | signal | control | → completed 200"
		if got := story(run(t, lab.Spec{Program: project(t, version, map[string]string{"sends.js": source})("sends.js")})); got != want || heard.Load() != 1 {
			t.Errorf("version %s: the mock heard %d requests, of which one is the function's own, in %s", version, heard.Load(), got)
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	program := project(t, "4", map[string]string{
		"two.ts":  `import { define } from "./client"; export const a = define({ id: "a" }, () => 1), all = [a, define({ id: "b" }, () => 2)];`,
		"same.ts": `import { define } from "./client"; export default [1, 2].map((n) => define({ id: "a" }, () => n));`,
	})
	refused := func(spec lab.Spec, want string, choices ...string) {
		t.Helper()
		_, err := lab.Lab{}.Run(t.Context(), spec)
		if refusal, ok := errors.AsType[*lab.Refusal](err); !ok || !strings.Contains(refusal.Text, want) || !slices.Equal(refusal.Choices, choices) {
			t.Errorf("got %#v, want %q with the choices %q", err, want, choices)
		}
	}
	refused(lab.Spec{Program: program("two.ts")}, "exports 2 functions", "a", "b")
	refused(lab.Spec{Program: program("same.ts")}, `two of them have the ID "a"`)

	sdk := filepath.Join(filepath.Dir(program("two.ts").Path), "node_modules", "inngest")
	for _, version := range []string{"2.7.1", "3.11.0", "5.0.0"} {
		if err := errors.Join(os.RemoveAll(sdk), os.Mkdir(sdk, 0o700), os.WriteFile(filepath.Join(sdk, "index.js"), nil, 0o600),
			os.WriteFile(filepath.Join(sdk, "package.json"), fmt.Appendf(nil, `{"version":%q}`, version), 0o600)); err != nil {
			t.Fatal(err)
		}
		if _, err := inngest.CheckVersion(filepath.Join(sdk, "index.js")); !strings.Contains(fmt.Sprint(err), "is version "+version) {
			t.Errorf("version %s gives %v", version, err)
		}
	}
	refused(lab.Spec{Program: program("two.ts")}, "is version 5.0.0")
}
