package goja_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"reentry/sim"
	"reentry/sim/host/goja"
	"reentry/sim/js"
	"reentry/tracer"
)

// A drive is the two-step workflow under one interrupt.
type drive struct{ interrupt, file string }

var drives = []drive{{"park", "two-steps.js"}, {"panic", "two-steps.js"}, {"channel", "generator.js"}}

func (d drive) options(t *testing.T) js.Options {
	return js.Options{Source: fixture(t, "workflows/"+d.file), Options: sim.Options{Interrupt: sim.Interrupt(d.interrupt)}}
}

func TestEachDriverTellsItsStory(t *testing.T) {
	newStep := map[string][]string{
		"park":    {"memo_miss", "interrupt|park", "parked|await", "step_run", "memo_save"},
		"panic":   {"memo_miss", "step_run", "memo_save", "interrupt|panic"},
		"channel": {"memo_miss", "parked|yield", "step_run", "memo_save", "interrupt|channel"},
	}
	for _, d := range drives {
		t.Run(d.interrupt, func(t *testing.T) {
			stopsAt := func(run, line int, id, value string) (lines []string) {
				for _, event := range newStep[d.interrupt] {
					kind, state, _ := strings.Cut(event, "|")
					if kind == "memo_save" {
						state = value
					}
					lines = append(lines, strings.TrimSpace(fmt.Sprintf("%d %s :%d %s %s", run, kind, line, id, state)))
				}
				return lines
			}
			wantLines(t, complete(t, d.options(t)).story(), slices.Concat(
				[]string{"0 enter :1", "0 print :2 top"},
				stopsAt(0, 3, "fetch", "[1,2,3]"),
				[]string{"1 enter :1", "1 print :2 top", "1 memo_hit :3 fetch"},
				stopsAt(1, 4, "process", "[2,4,6]"),
				[]string{"2 enter :1", "2 print :2 top", "2 memo_hit :3 fetch", "2 memo_hit :4 process"},
				[]string{"2 print :5 complete [ 2, 4, 6 ]", "2 return :0 [2,4,6]"},
			)...)
		})
	}
}

func TestParkingRunsParallelStepsAtOnce(t *testing.T) {
	r := complete(t, js.Options{Source: fixture(t, "workflows/parallel.js")})
	wantLines(t, r.describe(tracer.Enter, tracer.StepRun, tracer.MemoSave, tracer.Return),
		"0 enter :3", "0 step_run :5 a", "0 step_run :6 b", "0 step_run :7 c",
		`0 memo_save :6 b "B"`, `0 memo_save :7 c "C"`, `0 memo_save :5 a "A"`,
		"1 enter :3", `1 return :0 ["A","B","C"]`)
}

func TestAwkwardWorkflowsRunEachStepOnce(t *testing.T) {
	const sleep = "const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));"
	for name, c := range map[string]struct {
		source, value string
		steps         int
	}{
		"parallel steps":          {fixture(t, "workflows/parallel.js"), `["A","B","C"]`, 3},
		"a timer outside a step":  {inWorkflow(sleep, `await sleep(2); return step.run("a", () => 1)`), "1", 1},
		"a step found late":       {inWorkflow(sleep, `return Promise.all([step.run("a", () => sleep(5)), sleep(1).then(() => step.run("b", () => 2))])`), "[null,2]", 2},
		"steps awaited later":     {inWorkflow(`const a = step.run("a", () => 1), b = step.run("b", () => 2); return await a + await b`), "3", 2},
		"one ID in a loop":        {inWorkflow(`let all = ""; for (const c of "xyz") all += await step.run("a", () => c); return all`), `"xyz"`, 3},
		"a changed result":        {inWorkflow(`const a = await step.run("a", () => ({ list: [1] })); a.list.push(2); await step.run("b", () => 0); return a`), `{"list":[1,2]}`, 2},
		"a key named __proto__":   {inWorkflow(`return step.run("a", () => JSON.parse('{"__proto__":{"x":1}}'))`), `{"__proto__":{"x":1}}`, 1},
		"an interval left behind": {inWorkflow(`setInterval(() => {}, 1); return step.run("a", () => 1)`), "1", 1},
		"an arrow function":       {`const workflow = async ({ run }) => run("a", () => 1);`, "1", 1},
		"a top-level await":       {"const n = await Promise.resolve(7);\n" + inWorkflow(`return step.run("a", () => n)`), "7", 1},
	} {
		for _, interrupt := range []string{"park", "panic"} {
			t.Run(name+"/"+interrupt, func(t *testing.T) {
				r := complete(t, js.Options{Source: c.source, Options: sim.Options{Interrupt: sim.Interrupt(interrupt)}})
				if got := r.only(t, tracer.Return).Value; got != c.value || r.Summary.StepsRun != c.steps {
					t.Errorf("returned %s after %d steps, want %s after %d", got, r.Summary.StepsRun, c.value, c.steps)
				}
				wantLines(t, r.describe(tracer.Warning))
			})
		}
	}
}

func TestAFailedStepIsSavedAndThrownOnReplay(t *testing.T) {
	r := run(t, js.Options{Source: inWorkflow(`await step.run("charge", () => { throw new TypeError("declined") })`)})
	wantLines(t, r.describe(tracer.StepFail, tracer.MemoSave, tracer.MemoHit, tracer.Return),
		"0 step_fail :2 charge declined", "0 memo_save :2 charge error declined",
		"1 memo_hit :2 charge", "1 return :2 error declined")
	if r.Summary.Outcome != tracer.Failed || r.err == nil || r.err.Error() != "declined" {
		t.Errorf("ended as %q with %v", r.Summary.Outcome, r.err)
	}
}

func TestOnceMakesOneRunAtATime(t *testing.T) {
	for _, d := range drives {
		t.Run(d.interrupt, func(t *testing.T) {
			memo := sim.MapMemo{}
			for i, want := range []tracer.Summary{
				{Runs: 1, StepsRun: 1, Promises: 1},
				{Runs: 1, StepsRun: 1, Promises: 2, MemoHits: 1},
				{Runs: 1, Promises: 2, MemoHits: 2, Outcome: tracer.Completed},
			} {
				opts := d.options(t)
				opts.Once, opts.Memo = true, memo
				r := run(t, opts)
				if r.Summary != want || r.err != nil || len(r.events(tracer.GC)) > 0 {
					t.Fatalf("call %d: %+v, %v; want %+v and no collection", i, r.Summary, r.err, want)
				}
			}
			if got := string(memo[sim.Key{ID: "process"}].Value); got != "[2,4,6]" {
				t.Errorf("the memo holds %s", got)
			}
		})
	}
}

func TestFaultFailsAStepWithoutCallingIt(t *testing.T) {
	const body = `try { %s step.run("a", () => console.log("called")) } catch (e) { if (e.name === "Interrupt") throw e; console.log(e.message) }`
	for interrupt, source := range map[string]string{
		"park":    inWorkflow(fmt.Sprintf(body, "await")),
		"panic":   inWorkflow(fmt.Sprintf(body, "await")),
		"channel": "function* workflow(step) {\n" + fmt.Sprintf(body, "yield") + "}",
	} {
		t.Run(interrupt, func(t *testing.T) {
			fault := func(key sim.Key) error { return errors.New("no " + key.ID) }
			r := complete(t, js.Options{Source: source, Options: sim.Options{Interrupt: sim.Interrupt(interrupt), Fault: fault}})
			wantLines(t, r.describe(tracer.StepFail, tracer.Print, tracer.Warning), "0 step_fail :2 a no a", "1 print :2 no a")
		})
	}
}

type fullMemo struct{ sim.MapMemo }

func (fullMemo) Save(sim.Key, sim.Record) error { return errors.New("disk full") }

func TestAMemoThatCannotSaveEndsTheWorkflow(t *testing.T) {
	for _, d := range drives {
		opts := d.options(t)
		opts.Memo = fullMemo{}
		wantLines(t, run(t, opts).describe(tracer.MemoSave, tracer.Crash), `0 crash :3 memo saving step "fetch": disk full`)
	}
}

func TestARecorderIsOptional(t *testing.T) {
	memo := sim.MapMemo{}
	outcome, err := goja.Run(js.Options{Source: "gc();" + fixture(t, "workflows/two-steps.js"), Options: sim.Options{Memo: memo}})
	if outcome != tracer.Completed || err != nil || len(memo) != 2 {
		t.Errorf("ended as %q with %v, and saved %v", outcome, err, memo)
	}
}

func TestAnUnfinishedLineStaysWithItsRun(t *testing.T) {
	r := complete(t, js.Options{Source: inWorkflow("process.stdout.write('.'); await step.run('a', () => 1)")})
	wantLines(t, r.describe(tracer.Print), "0 print :0 .", "1 print :0 .")
}

func TestAStepThatIsNeverAwaitedStillRuns(t *testing.T) {
	for _, interrupt := range []string{"park", "panic"} {
		r := complete(t, js.Options{Source: inWorkflow(`step.run("a", () => 1).then(() => step.run("b", () => 2), () => {})`), Options: sim.Options{Interrupt: sim.Interrupt(interrupt)}})
		wantLines(t, r.describe(tracer.StepRun), "0 step_run :2 a", "1 step_run :2 b")
	}
}
