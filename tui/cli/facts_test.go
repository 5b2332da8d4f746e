package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"reentry/sim/testkit/sweep"
	"reentry/sim/testkit/testbin"
	"reentry/tracer"
	"reentry/tui/internal/testkit/harness"
)

// times is how often each of the course's figures is measured.
func times() int { return sweep.ForRelease(1, 100) }

// traceOf runs a call of reentry run --json, which may be made again.
func traceOf(t testing.TB, call *exec.Cmd) *tracer.Trace {
	t.Helper()
	var complaints bytes.Buffer
	cmd := exec.Command(call.Path, call.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = call.Dir, call.Env, &complaints
	out, exit := cmd.Output()
	trace, err := tracer.Read(bytes.NewReader(out))
	if err == nil {
		err = trace.Validate()
	}
	if err != nil || complaints.Len() > 0 {
		t.Fatalf("%v\n%s", err, &complaints)
	}
	if outcome := trace.Summary.Outcome; outcome == "" || (outcome == tracer.Completed) != (exit == nil) {
		t.Fatalf("the outcome is %q, and the exit %v", outcome, exit)
	}
	return trace
}

// countsOf counts the events of a kind by what they are about.
func countsOf(trace *tracer.Trace, kind tracer.Kind) map[string]int {
	counts := map[string]int{}
	for _, e := range trace.All() {
		if e.Kind == kind {
			counts[cmp.Or(string(e.Code), e.Step, e.Text)]++
		}
	}
	return counts
}

func twoSteps(finalized, left int) tracer.Summary {
	return tracer.Summary{Outcome: tracer.Completed, Runs: 3, StepsRun: 2, MemoHits: 3, Promises: 5, Finalized: finalized, GoroutinesLeft: left}
}

func always(t *testing.T, call *exec.Cmd, want tracer.Summary) {
	t.Helper()
	for i := range times() {
		if got := traceOf(t, call).Summary; got != want {
			t.Fatalf("run %d gave %+v, want %+v", i+1, got, want)
		}
	}
}

func TestFiguresOfTheTwoStepWorkflowUnderEachInterrupt(t *testing.T) {
	for interrupt, want := range map[string]tracer.Summary{
		"panic": twoSteps(5, 0), "channel": twoSteps(3, 2), "park": twoSteps(3, 2), "goexit": twoSteps(5, 0),
	} {
		for _, setting := range sweep.OneIn(4, []string{"GOGC=100", "GOMAXPROCS=1", "GOGC=1", "GOGC=off"}) {
			t.Run(interrupt+"/"+setting, func(t *testing.T) {
				t.Parallel()
				call := harness.Command(t, "run", "replay", "--interrupt", interrupt, "--json")
				call.Env = append(call.Env, setting)
				always(t, call, want)
			})
		}
	}
}

func TestFiguresOfWhatTheCollectorFrees(t *testing.T) {
	for scenario, want := range map[string]tracer.Summary{
		"gc/js": twoSteps(5, 0), "references/js": twoSteps(2, 0), "references/select": twoSteps(5, 2),
	} {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			always(t, harness.Command(t, "run", scenario, "--json"), want)
		})
	}
	freed := countsOf(traceOf(t, harness.Command(t, "run", "gc/js", "--json")), tracer.Finalized)
	if want := map[string]int{"fetch": 3, "process": 2}; !maps.Equal(freed, want) {
		t.Errorf("JavaScript freed %v, want %v", freed, want)
	}
}

func TestOnlyAPanicIsSwallowed(t *testing.T) {
	t.Parallel()
	for interrupt, result := range map[string]string{"panic": "[0 0 0]", "channel": "[2 4 6]", "park": "[2 4 6]", "goexit": "[2 4 6]"} {
		trace := traceOf(t, harness.Command(t, "run", "panic", "--interrupt", interrupt, "--json"))
		prints, warnings := countsOf(trace, tracer.Print), countsOf(trace, tracer.Warning)
		if prints["complete "+result] != 1 || (warnings["swallowed"] > 0) != (interrupt == "panic") {
			t.Errorf("under %s it printed %v and warned %v", interrupt, prints, warnings)
		}
	}
}

func TestOnlyUnwindingRunsADeferInEveryRun(t *testing.T) {
	t.Parallel()
	for interrupt, want := range map[string]int{"panic": 3, "channel": 1, "park": 1, "goexit": 3} {
		trace := traceOf(t, harness.WithGo(t, "run", program(t, "deferred.go"), "--interrupt", interrupt, "--json"))
		if got := countsOf(trace, tracer.Print)["deferred"]; got != want {
			t.Errorf("under %s the defer ran %d times, want %d", interrupt, got, want)
		}
	}
}

func program(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(testbin.Root(), "tui", "cli", "testdata", "programs", name)
}

func checkParallel(t *testing.T, call *exec.Cmd, times int) {
	t.Helper()
	for i := range times {
		if got := traceOf(t, call).Summary; got.Outcome != tracer.Completed || got.Runs != 2 || got.StepsRun != 3 {
			t.Fatalf("run %d gave %+v, want 2 runs and 3 steps", i+1, got)
		}
	}
}

// Before a release this also keeps every core busy, which would slow the other tests.
func TestFiguresOfParallelSteps(t *testing.T) {
	for range sweep.ForRelease(0, runtime.NumCPU()) {
		go func(ctx context.Context) {
			for ctx.Err() == nil {
				_ = sha256.Sum256(nil)
			}
		}(t.Context())
	}
	for _, setting := range []string{"GOGC=100", "GOMAXPROCS=1"} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			call := harness.Command(t, "run", "parallel", "--json")
			call.Env = append(call.Env, setting)
			checkParallel(t, call, times())
		})
	}
}
