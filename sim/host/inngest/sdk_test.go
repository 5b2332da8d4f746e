package inngest_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"reentry/sim/lab"
	"reentry/sim/testkit/sdktest"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

func TestEachRelease(t *testing.T) {
	sweep.Only(t)
	const source = `import { NonRetriableError } from "inngest";
		import { define } from "./client";
		class Declined extends NonRetriableError {}
		const child = define({ id: "child" }, ({ event }) => event.data.n + 1);
		export default define({ id: "all" }, async ({ step }) => {
			const day = await step.run("day", () => new Date(0));
			await step.run("flaky", () => "é");
			await step.sendEvent("tell", { name: "told", data: {} });
			const declined = await step.run("pay", () => { throw new Declined("no"); }).catch((e) => e instanceof Declined || e.message);
			await step.sleep("nap", "1h");
			const heard = await step.waitForEvent("wait", { event: "go", timeout: "1d" });
			const both = await Promise.all([step.run("a", () => 1), step.run("b", () => 2)]);
			return [day, declined, heard.data, both, await step.invoke("ask", { function: child, data: { n: 2 } })];
		});`
	const result = ` → completed ["1970-01-01T00:00:00.000Z","no",{"by":"Ada"},[1,2],3]`
	for _, release := range sweep.Of([]string{"3"}, sdktest.Releases) { // other tests cover version 4
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			pool := lab.NewPool()
			defer pool.Close()
			spec := lab.Spec{Program: project(t, release, map[string]string{"all.ts": source})("all.ts"), Simulation: &lab.Simulation{Pool: pool}}
			var script lab.Script
			for _, spec.Interrupt = range []string{"", lab.NoInterrupt} {
				var trace *tracer.Trace
				trace, script = scripted(t, spec, "fail flaky 1", "run", "advance 1h", `send go {"by":"Ada"}`)
				want := "day flaky +15s flaky tell (sent) pay (error-identity) +1h0m0s nap=sleep wait=event a b ask" + result
				// Where the Date first changes depends on the release.
				if before, after, lossy := strings.Cut(withoutRuns(trace), " (lossy-result)"); !lossy || before+after != want {
					t.Errorf("under %q:\n got %s\nwant %s", spec.Interrupt, withoutRuns(trace), want)
				}
			}
			spec.Simulation.Script = script // as verify's reference run has it
			if straight := run(t, spec); !strings.HasSuffix(story(straight), result) || straight.Summary.Runs != 2 {
				t.Errorf("straight through: %s", story(straight))
			}
		})
	}
}

// scripted is run, and also returns the memo as a script.
func scripted(t *testing.T, spec lab.Spec, actions ...string) (*tracer.Trace, lab.Script) {
	t.Helper()
	session, err := lab.Lab{}.Open(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	for _, text := range actions {
		action, err := lab.ParseAction(text)
		if err == nil {
			err = session.Do(t.Context(), action)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return session.Trace(), session.Script()
}

func withoutRuns(trace *tracer.Trace) string {
	var words []string
	for word := range strings.FieldsSeq(story(trace)) {
		if word[0] != '|' {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

func TestALongChainCheckpoints(t *testing.T) {
	sweep.Only(t)
	const source = `import { define } from "./client";
		export default define({ id: "chain", checkpointing: { bufferedSteps: 5 } }, async ({ step }) => {
			let sum = 0;
			for (let i = 0; i < 108; i++) sum += await step.run("s" + i, () => 1);
			await step.sendEvent("tell", { name: "told", data: {} });
			return sum;
		});`
	spec := lab.Spec{
		Program: project(t, "4", map[string]string{"chain.ts": source})("chain.ts"), DB: filepath.Join(t.TempDir(), "memo.db"),
		Results: map[string]json.RawMessage{"s106": []byte("1000")},
	}
	for _, c := range []struct{ actions, want string }{
		{"crash between s102", "| s98 | s99 | (checkpointing) s100 s101 s102 (killed)"},
		{"crash after s103", "| (checkpointing) s102 s103 (killed)"},
		{"fail s104 1; fail tell 1", "| (checkpointing) s104 +15s | s104 | s105 | s107 tell +15s | tell (sent) | → completed 1107"},
	} {
		var all lab.Action
		for text := range strings.SplitSeq(c.actions, "; ") {
			action, _ := lab.ParseAction(text)
			all = all.And(action)
		}
		trace, err := lab.Lab{}.Run(t.Context(), spec, all)
		if err == nil {
			err = trace.Validate()
		}
		if err != nil || !strings.Contains(story(trace), c.want) {
			t.Fatalf("%s: %v\n got %s\nwant %s", c.actions, err, story(trace), c.want)
		}
	}
}

func TestWhatSavingChanges(t *testing.T) {
	t.Parallel()
	const source = `import { Inngest, Middleware, StepError, NonRetriableError } from "inngest";
		import { define } from "./client";
		class Reviving extends Middleware.BaseMiddleware {
			id = "reviving";
			async wrapStep({ next }) {
				const result = await next();
				return { ...result, at: new Date(result.at) };
			}
		}
		const reviving = new Inngest({ id: "reviving", middleware: [Reviving] });
		const returning = (id, value, client) => define({ id }, async ({ step }) => void (await step.run("s", () => value)), client);
		const catching = (id, test) => define({ id, retries: 0 }, ({ step }) => step.run("s", () => null.x).catch(test));
		export default [
			returning("map", { rows: [new Map()] }), returning("bigint", { n: 1n }), returning("nan", [NaN]),
			returning("plain", { a: [1, "b", null], c: undefined }),
			returning("revived", { at: new Date() }, reviving), returning("half-revived", { at: new Date(), tags: new Set() }, reviving),
			define({ id: "wrapped" }, ({ step }) => step.ai.wrap("ask", () => effect("bill"))),
			catching("class", (e) => e instanceof TypeError),
			catching("still-true", (e) => e instanceof Error && e instanceof StepError),
			catching("never-true", (e) => e instanceof NonRetriableError || new Error(e.message) instanceof TypeError),
		];`
	program, pool := project(t, "4", map[string]string{"a.ts": source})("a.ts"), lab.NewPool()
	defer pool.Close()
	for function, want := range map[string]string{
		"map": "an instance of Map", "bigint": "a BigInt", "nan": "NaN", "half-revived": "an instance of Set", "class": "instanceof TypeError",
		"plain": "", "revived": "", "still-true": "", "never-true": "",
	} {
		trace := run(t, lab.Spec{Program: program, Function: function, Simulation: &lab.Simulation{Pool: pool}})
		warnings := eventsOf(trace, tracer.Warning)
		if trace.Summary.Outcome != tracer.Completed || len(warnings) != min(len(want), 1) || !strings.Contains(fmt.Sprint(warnings), want) {
			t.Errorf("%s: want %q, got %v in %s", function, want, warnings, story(trace))
		}
	}
	t.Run("a wrapped call is a step with its line and effects", func(t *testing.T) {
		trace := run(t, lab.Spec{Program: program, Function: "wrapped", Simulation: &lab.Simulation{Pool: pool}})
		effects, hits := eventsOf(trace, tracer.Effect), eventsOf(trace, tracer.MemoHit)
		if len(effects) != 1 || effects[0].Step != "ask" || len(hits) != 1 || hits[0].Line != 17 {
			t.Errorf("the effects are %+v, and the hits %+v", effects, hits)
		}
	})
}
