package inngest_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"reentry/sim/lab"
	"reentry/sim/mock"
	"reentry/sim/testkit/sweep"
	"reentry/sim/verify"
	"reentry/tracer"
)

const gatewaySource = `import { fetch } from "inngest";
	import { define } from "./client";
	const ask = (step, id, path) => step.ai.infer(id, { model: step.ai.models.openai({ model: "m", apiKey: "dummy", baseUrl: "SERVER/" + path }), body: {} });
	export default [
		define({ id: "infer" }, ({ step }) => ask(step, "ask", "v1")),
		define({ id: "refused", retries: 1 }, ({ step }) => ask(step, "ask", "busy").catch((e) => e.message)),
		define({ id: "both" }, async ({ step }) => (await Promise.all([ask(step, "a", "v1"), step.run("b", () => 1), ask(step, "c", "v1")])).length),
		define({ id: "fetch" }, async ({ step }) => {
			const [first, second] = [await step.fetch("SERVER/busy"), await fetch("SERVER/a", { method: "PUT", body: "[1]" })];
			return [first.status, await second.text()];
		}),
	];`

func TestGatewaySteps(t *testing.T) {
	const answer, fetchID = `→ completed "POST Bearer dummy {\"model\":\"m\"}"`, "step.fetch: 127.0.0.1"
	onEachVersion(t, func(t *testing.T, version string) {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1); strings.HasPrefix(r.URL.Path, "/busy") {
				w.WriteHeader(http.StatusTooManyRequests)
			}
			body, _ := io.ReadAll(r.Body)
			_, _ = fmt.Fprintf(w, "%q", fmt.Sprint(r.Method, " ", r.Header.Get("Authorization"), " ", string(body)))
		}))
		defer server.Close()
		program, pool := project(t, version, map[string]string{"a.ts": strings.ReplaceAll(gatewaySource, "SERVER", server.URL)})("a.ts"), lab.NewPool()
		defer pool.Close()
		for _, c := range sweep.OneIn(7, []struct {
			function, actions, given, want string
			requests                       int32
		}{
			{"infer", "run", "", "| ask | " + answer, 1},
			{"infer", "fail ask 1", "", "| ask +15s ask | " + answer, 1},
			{"infer", "crash between ask; run", "", "| ask (killed) | ask | " + answer, 2},
			{"infer", "crash after ask; run", "", "| ask (killed) | " + answer, 1},
			{"infer", "run", "ask", `| | → completed {"n":1}`, 0},
			{"refused", "run", "", `| ask +15s ask | → completed "Error making AI request: unsuccessful status code: 429"`, 2},
			{"both", "run", "", "| | a b c | → completed 3", 2},
			{"fetch", "run", "", "| " + fetchID + " | " + fetchID + ` | → completed [429,"\"PUT  [1]\""]`, 2},
			{"fetch", "run", fetchID, `| | | → completed [200,"{\"n\":1}"]`, 0},
		}) {
			requests.Store(0)
			spec := lab.Spec{Program: program, Function: c.function, Simulation: &lab.Simulation{Pool: pool, Local: true}}
			if c.given != "" {
				spec.Results = map[string]json.RawMessage{c.given: []byte(`{"n":1}`)}
			}
			if got := story(run(t, spec, strings.Split(c.actions, "; ")...)); got != c.want || requests.Load() != c.requests {
				t.Errorf("%s, %s: %d requests\n got %s\nwant %s", c.function, c.actions, requests.Load(), got, c.want)
			}
		}
	})
}

func TestVerifyFollowsGatewaySteps(t *testing.T) {
	sweep.Only(t)
	onEachVersion(t, func(t *testing.T, version string) {
		program := project(t, version, map[string]string{"a.ts": strings.ReplaceAll(gatewaySource, "SERVER", "https://example.com")})("a.ts")
		for _, function := range []string{"both", "fetch"} {
			if got := findings(t, verify.Options{Program: program, Function: function}); got != nil {
				t.Errorf("%s: found %q", function, got)
			}
		}
	})
}

func TestMockDataPassesEventSchemas(t *testing.T) {
	t.Parallel()
	const source = `import { eventType } from "inngest";
		import { define } from "./client";
		const schema = { "~standard": { version: 1, vendor: "test", validate: () => ({ issues: [{ message: "no" }] }) } };
		const strict = eventType("strict", { schema });
		export default define({ id: "typed", trigger: [strict], retries: 0 }, async ({ event, step }) => {
			await step.sendEvent("tell", strict.create({}));
			await step.realtime.publish("show", { channel: "c", topic: "t", config: { schema } }, {});
			return [event.user, (await step.waitForEvent("wait", { event: strict, timeout: "1h" })).data];
		});`
	program := project(t, "4", map[string]string{"a.ts": source})("a.ts")
	spec := lab.Spec{Program: program, Simulation: &lab.Simulation{Mocks: mock.World{User: []byte(`{"id":"u"}`)}}}
	if got := story(run(t, spec, "run", `send strict {"n":1}`)); !strings.HasSuffix(got, `→ completed [{"id":"u"},{"n":1}]`) {
		t.Error(got)
	}
	t.Run("but real data does not", func(t *testing.T) {
		sweep.Only(t)
		if trace := run(t, lab.Spec{Program: program}); trace.Summary.Outcome != tracer.Failed {
			t.Error(story(trace))
		}
	})
}

func TestAMockModelCallsEachToolOnce(t *testing.T) {
	t.Parallel()
	const source = `import { define } from "./client";
		const schema = { properties: { n: { type: "integer", minimum: 3 }, of: { type: "array", items: { enum: ["a"] } } } };
		const agents = () => ({
			openai: [{ tools: [{ function: { name: "t", parameters: schema } }], messages: [] }, (r) => r.choices[0].message, (m) => m.tool_calls && JSON.parse(m.tool_calls[0].function.arguments)],
			anthropic: [{ tools: [{ name: "t", input_schema: schema }], messages: [] }, (r) => r, (m) => m.content[0].input],
			gemini: [{ tools: [{ functionDeclarations: [{ name: "t", parameters: schema }] }], contents: [] }, (r) => r.candidates[0].content, (m) => m.parts[0].functionCall?.args],
		});
		export default define({ id: "agent", retries: 0 }, async ({ step }) => {
			const calls = [];
			for (const [name, [body, messageOf, inputOf]] of Object.entries(agents())) {
				for (let input = true; input; calls.push(input)) {
					const message = messageOf(await step.ai.infer(name, { model: step.ai.models[name]({ model: "m", apiKey: "dummy" }), body }));
					(body.messages ?? body.contents).push(message);
					input = inputOf(message);
					await new Promise((resolve) => setTimeout(resolve, 60000)); // in real time this would pass the limit
				}
			}
			return calls;
		});`
	program := project(t, "4", map[string]string{"a.ts": source})("a.ts")
	const call = `{"n":3,"of":["a"]},null`
	if trace := run(t, lab.Spec{Program: program, Simulation: &lab.Simulation{}}); string(trace.Summary.Result) != "["+call+","+call+","+call+"]" {
		t.Error(story(trace))
	}
}
