package goja_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"reentry/sim/host/goja"
	"reentry/sim/js"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

func TestEveryPromiseIsCollected(t *testing.T) {
	for _, d := range drives {
		t.Run(d.interrupt, func(t *testing.T) {
			for i := range sweep.ForRelease(sweep.Of(1, 3), 100) {
				r := runAndCollect(t, d.options(t)).completed(t)
				byStep := map[string]int{}
				for _, e := range r.events(tracer.Finalized) {
					byStep[e.Step]++
				}
				want := tracer.Summary{Outcome: tracer.Completed, Runs: 3, StepsRun: 2, MemoHits: 3, Promises: 5, Finalized: 5}
				if r.Summary != want || !maps.Equal(byStep, map[string]int{"fetch": 3, "process": 2}) {
					t.Fatalf("time %d: %+v, finalized %v", i, r.Summary, byStep)
				}
			}
		})
	}
}

func TestAKeptPromisePinsItsRun(t *testing.T) {
	source := fixture(t, "workflows/kept.js")
	for range sweep.ForRelease(sweep.Of(1, 3), 20) {
		finalized := runAndCollect(t, js.Options{Source: source}).completed(t).describe(tracer.Finalized)
		slices.Sort(finalized)
		wantLines(t, finalized, "2 finalized :10 fetch", "2 finalized :12 process")
	}
}

func TestKeepingTheOuterPromisePinsNothing(t *testing.T) {
	r := runAndCollect(t, js.Options{Source: `
const kept = [];
async function body(step) {
  await step.run("fetch", () => 1);
  await step.run("process", () => 2);
}
function workflow(step) {
  kept.push(body(step));
  return kept.at(-1);
}`}).completed(t)
	if r.Summary.Promises != 5 || r.Summary.Finalized != 5 {
		t.Errorf("%+v", r.Summary)
	}
}

// Past the tasks that are traced, steps and microtasks still run in the same order.
func TestAVeryLongProgramKeepsItsOrder(t *testing.T) {
	const body = `
		const log = [], run = (id) => step.run(id, () => id);
		await null;
		log.push(await step.run("a", () => "a") + await step.run(...["spread"], () => ""));
		queueMicrotask(() => log.push("microtask"));
		log.push(await step.run("b", () => "b"));
		Promise.resolve().then(() => log.push("then"));
		log.push(await step.run("c", () => "c"));
		const inner = (async () => log.push(await step.run("d", () => "d")))();
		log.push("caller");
		await inner;
		try { await step.run("e", () => { throw "e" }) } catch (e) { log.push(e.message) }
		const earlier = run("f").then((f) => log.push(f));
		log.push(await step.run("g", () => "g"));
		await earlier;
		const give = (value) => () => value;
		log.push(await step.run({ id: await step.run("id", give("h")), retries: 1 }, give("h")));
		try { await step.run("wrong", 1) } catch (e) { log.push(e.name) }
		return log.join(" ")`
	goja.LimitTracedTasks(t, 100)
	r := runAndCollect(t, js.Options{Source: "for (let i = 0; i < 100; i++) await null;\n" + inWorkflow(body)}).completed(t)
	wantLines(t, r.describe(tracer.Return, tracer.Warning), `9 return :0 "a microtask b then c caller d e f g h TypeError"`)
	if r.Summary.Finalized != r.Summary.Promises || len(r.events(tracer.TaskQueued)) != 100 {
		t.Errorf("%+v", r.Summary)
	}
}

func TestALongReplayLeavesNothingBehind(t *testing.T) {
	steps := sweep.Of(50, 200)
	r := runAndCollect(t, js.Options{Source: inWorkflow(
		`let sum = 0;`,
		fmt.Sprintf(`for (let i = 0; i < %d; i++) sum += await step.run("add", () => i);`, steps),
		`return sum;`,
	)}).completed(t)
	promises := steps*(steps+1)/2 + steps
	if got := r.only(t, tracer.Return).Value; got != fmt.Sprint(steps*(steps-1)/2) || r.Summary.Promises != promises || r.Summary.Finalized != promises {
		t.Errorf("returned %s, with %+v", got, r.Summary)
	}
}
