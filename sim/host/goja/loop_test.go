package goja_test

import (
	"strings"
	"testing"

	"reentry/sim/js"
	"reentry/tracer"
)

func TestTheEventLoopIsRecorded(t *testing.T) {
	r := complete(t, js.Options{Source: strings.Join([]string{
		`setTimeout(() => console.log("timer"), 2);`,
		`clearTimeout(setTimeout(() => {}, 1));`,
		`queueMicrotask(() => console.log("microtask"));`,
		`Promise.resolve().then(() => console.log("then"));`,
		`(async () => { await null; console.log("await") })();`,
		`process.nextTick(() => console.log("tick"));`,
	}, "\n")})
	wantLines(t, r.describe(tracer.TaskQueued, tracer.TaskRun, tracer.TaskDrop, tracer.Print),
		"0 task_queued :1 timer setTimeout 2 ms",
		"0 task_queued :2 timer setTimeout 1 ms",
		"0 task_drop :2 timer setTimeout 1 ms",
		"0 task_queued :3 microtask queueMicrotask",
		"0 task_queued :0 microtask promise reaction", // a then tells its line only as it runs
		"0 task_queued :5 microtask await on line 5",
		"0 task_queued :6 microtask process.nextTick",
		"0 task_run :6 microtask process.nextTick", "0 print :6 tick",
		"0 task_run :3 microtask queueMicrotask", "0 print :3 microtask",
		"0 task_run :4 microtask promise reaction", "0 print :4 then",
		"0 task_run :5 microtask await on line 5", "0 print :5 await",
		"0 task_run :1 timer setTimeout 2 ms", "0 print :1 timer")
}

func TestEveryQueuedTaskRunsOrIsDroppedOnce(t *testing.T) {
	for _, name := range []string{
		"scripts/microtasks.js", "scripts/timers.js", "scripts/weak.js", "scripts/top-level-await.mjs", "workflows/parallel.js",
	} {
		t.Run(name, func(t *testing.T) {
			queued, last := map[int]bool{}, 0
			for _, e := range complete(t, js.Options{Source: fixture(t, name)}).events(tracer.TaskQueued, tracer.TaskRun, tracer.TaskDrop) {
				if e.Kind == tracer.TaskQueued && e.Count == last+1 {
					queued[e.Count], last = true, e.Count
				} else if e.Kind != tracer.TaskQueued && queued[e.Count] {
					delete(queued, e.Count)
				} else {
					t.Fatalf("out of turn: %+v", e)
				}
			}
			if last == 0 || len(queued) > 0 {
				t.Errorf("of %d tasks, these are still queued: %v", last, queued)
			}
		})
	}
}

func TestAScriptEndsWhenNoHandleIsLeft(t *testing.T) {
	wantLines(t, complete(t, js.Options{Source: fixture(t, "scripts/hang.js")}).story(),
		"0 enter :0", "0 print :4 before", "0 warning :5 pending", "0 print :1 exit 0", "0 return :0")
}

func TestATimerTakesRealTime(t *testing.T) {
	r := complete(t, js.Options{Source: "setTimeout(() => {}, 30)"})
	if waited := r.only(t, tracer.TaskRun).Micros - r.only(t, tracer.Enter).Micros; waited < 30_000 {
		t.Errorf("it fired after %d µs", waited)
	}
}

func TestAnImmediateSetInATimerComesBeforeATimeout(t *testing.T) {
	r := complete(t, js.Options{Source: `setTimeout(() => { setTimeout(console.log, 0, "timeout"); setImmediate(console.log, "immediate") })`})
	wantLines(t, r.printed(), "immediate", "timeout")
}

func TestAScriptSeesTheEnvironment(t *testing.T) {
	t.Setenv("REENTRY_SETTING", "a=b")
	wantLines(t, complete(t, js.Options{Source: "console.log(process.env.REENTRY_SETTING)"}).printed(), "a=b")
}

func TestPendingIsForAMainFunctionThatNeverEnds(t *testing.T) {
	const never = "new Promise(() => {})"
	for source, want := range map[string]string{
		"async function main() {\nawait " + never + " }\nmain()":                                                     "`main` is still waiting at line 2",
		"const go = async () => {\nawait f() }\nasync function f() { await " + never + " }\ngo().catch(console.log)": "`go` is still waiting at line 2",
		"(async () => {\nawait " + never + " })()":                                                                   "An async function is still waiting at line 2",
		"async function main() { await null }\nmain()":                                                               "",
		"async function main() { setTimeout(process.exit); await " + never + " }\nmain()":                            "",
		"async function lose() { await " + never + " }\nPromise.race([lose(), 1])":                                   "",
		"async function parked() { await " + never + " }\nasync function drive() { parked() }\ndrive()":              "",
	} {
		var got []string
		for _, e := range complete(t, js.Options{Source: source}).events(tracer.Warning) {
			first, _, _ := strings.Cut(e.Text, ",")
			got = append(got, first)
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s\ngot %q, want %q", source, got, want)
		}
	}
}
