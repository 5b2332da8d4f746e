package lab_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

var order = shared(`
	if _, err := sim.Step(ctx, "charge", func() (int, error) { return fmt.Println("charged") }, sim.Retry(3, time.Hour)); err != nil {
		return err
	}
	sim.Step(ctx, "ship", func() (int, error) { return fmt.Println("shipped") })`)

var orderInJS = lab.Program{File: "w.js", Source: `async function workflow(step) {
	await step.run("charge", () => console.log("charged"))
	await step.run("ship", () => console.log("shipped"))
}`}

func TestCrashPoints(t *testing.T) {
	for point, want := range map[string]string{
		"before":  `crash:charge "charged" memo_save:charge "shipped" memo_save:ship`,
		"between": `"charged" crash:charge "charged" memo_save:charge "shipped" memo_save:ship`,
		"after":   `"charged" memo_save:charge crash:charge "shipped" memo_save:ship`,
	} {
		for _, spec := range []lab.Spec{order(lab.Spec{}), order(lab.Spec{Durable: true, Interrupt: "goexit"}), {Program: orderInJS, Durable: true}} {
			t.Run(fmt.Sprint(point, spec.Program.File, spec.Durable), func(t *testing.T) {
				t.Parallel()
				trace := runValid(t, spec, "crash "+point+" charge", "run")
				got := story(trace, tracer.Print, tracer.Crash, tracer.MemoSave)
				if got != want || eventsOf(trace, tracer.Exit)[0].State != "killed" || trace.Summary.Outcome != tracer.Completed {
					t.Errorf(" got %s\nwant %s\n%+v", got, want, trace.Summary)
				}
			})
		}
	}
}

func TestEachDurableRunIsAProcess(t *testing.T) {
	t.Parallel()
	spec := order(lab.Spec{DB: filepath.Join(t.TempDir(), "memo.db")})
	processes := map[int]bool{}
	for _, e := range eventsOf(runValid(t, spec), tracer.Enter, tracer.Exit) {
		processes[e.Process] = true
	}
	if len(processes) != 3 || processes[0] {
		t.Errorf("processes: %v", processes)
	}
	again := runValid(t, spec)
	if got := story(again, tracer.MemoLoad, tracer.StepRun, tracer.Enter); got != "memo_load:charge memo_load:ship enter" {
		t.Errorf("a finished workflow gave %s", got)
	}
}

func TestFailAction(t *testing.T) {
	t.Parallel()
	retried := runValid(t, order(lab.Spec{Durable: true}), "fail charge 2")
	const retries = "step_fail:charge clock step_fail:charge clock "
	if got := story(retried, tracer.StepFail, tracer.Clock, tracer.Print); got != retries+`"charged" "shipped"` {
		t.Errorf("got %s", got)
	}
	failed := runValid(t, order(lab.Spec{}), "fail charge", "run")
	if got := story(failed, tracer.StepFail, tracer.Clock, tracer.Print); got != retries+"step_fail:charge" ||
		failed.Summary.Outcome != tracer.Failed || failed.Summary.Cause != "made to fail" || failed.Summary.GoroutinesLeft != 0 {
		t.Errorf("got %s and %+v", got, failed.Summary)
	}
}

var approval = shared(`
	sim.Sleep(ctx, "cool-off", 72*time.Hour)
	by, err := sim.Wait[string](ctx, "approval", time.Hour)
	fmt.Println(by, err)`)

func TestWaitsOutliveTheHost(t *testing.T) {
	t.Parallel()
	spec := approval(lab.Spec{RealTime: true, DB: filepath.Join(t.TempDir(), "memo.db")})
	for _, step := range []struct{ action, cause, printed string }{
		{"run", `sleeping in "cool-off"`, ""},
		{`send approval "ops"`, `sleeping in "cool-off"`, ""},
		{"advance 2d", `sleeping in "cool-off"`, ""},
		{"advance 1d", "", `"ops <nil>"`},
	} {
		trace := runValid(t, spec, step.action)
		waiting := trace.Summary.Outcome == tracer.Waiting
		if waiting != (step.cause != "") || !strings.HasPrefix(trace.Summary.Cause, step.cause) || story(trace, tracer.Print) != step.printed {
			t.Fatalf("%s: got %+v and %s", step.action, trace.Summary, story(trace, tracer.Print))
		}
	}
}

var slow = shared(`defer fmt.Println("tidied"); time.Sleep(time.Hour)`)

func TestDeadlineKillsHalfWay(t *testing.T) {
	t.Parallel()
	trace := runValid(t, slow(lab.Spec{}), "deadline 20ms")
	if trace.Summary.Outcome != tracer.Crashed || trace.Summary.Cause != "killed at its deadline of 20ms" || story(trace, tracer.Print) != "" {
		t.Errorf("got %+v", trace.Summary)
	}
}

func TestDeployKeepsTheMemo(t *testing.T) {
	t.Parallel()
	renamed := order(lab.Spec{}).Program
	renamed.Source = strings.ReplaceAll(renamed.Source, `"ship"`, `"send"`)
	trace, err := sharedLab().Run(t.Context(), order(lab.Spec{Interrupt: "goexit"}), lab.Action{}, lab.Deploy(renamed))
	if err != nil {
		t.Fatal(err)
	}
	if got := story(trace, tracer.StepRun, tracer.Deploy, tracer.Warning); got != "step_run:charge step_run:ship deploy step_run:send warning:ship" {
		t.Errorf("got %s", got)
	}
}

func TestUnknownInterruptListsTheKnown(t *testing.T) {
	_, err := sharedLab().Open(t.Context(), lab.Spec{Program: orderInJS, Interrupt: "goexit"})
	if err == nil || !strings.Contains(err.Error(), "choose from park, panic") {
		t.Errorf("got %v", err)
	}
}

var doubling = shared(`total := 0
	for i := range 20 {
		total, _ = sim.Step(ctx, fmt.Sprint("s", i), func() (int, error) {
			effects, _ := os.OpenFile("effects", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
			fmt.Fprintf(effects, "s%d\n", i)
			return 2*total + 1, effects.Close()
		})
	}
	fmt.Println(total)`)

// Each workflow is killed again and again: at the three points of a step, and
// at moments that the timer picks.
func TestAnyKillIsSurvived(t *testing.T) {
	t.Parallel()
	const steps = 20
	random := rand.New(rand.NewPCG(1, 2))
	for killed := 0; killed < sweep.Of(8, sweep.ForRelease(40, 200)); {
		spec := doubling(lab.Spec{Dir: t.TempDir(), Interrupt: []string{"park", "panic", "channel", "goexit"}[random.IntN(4)]})
		spec.DB = filepath.Join(spec.Dir, "memo.db")
		for saved := 0; ; {
			action := fmt.Sprintf("crash %s s%d", []string{"before", "between", "after"}[random.IntN(3)], saved+random.IntN(2))
			if saved < steps && random.IntN(3) == 0 {
				action = fmt.Sprint("deadline ", time.Duration(1+random.IntN(1500))*time.Microsecond)
			}
			_ = os.Remove(filepath.Join(spec.Dir, "effects"))
			trace := runValid(t, spec, action)

			loaded := eventsOf(trace, tracer.MemoLoad)
			effects, _ := os.ReadFile(filepath.Join(spec.Dir, "effects"))
			for _, e := range loaded {
				if strings.Contains(string(effects), e.Step+"\n") {
					t.Fatalf("%s was saved, and ran again", e.Step)
				}
			}
			if len(loaded) != saved {
				t.Fatalf("%d steps were said to be saved, and the file has %d", saved, len(loaded))
			}
			saved += len(eventsOf(trace, tracer.MemoSave))
			if trace.Summary.Outcome == tracer.Completed {
				if got, want := story(trace, tracer.Print), fmt.Sprintf(`"%d"`, 1<<steps-1); got != want {
					t.Fatalf("the result is %s, want %s", got, want)
				}
				break
			}
			if exits := eventsOf(trace, tracer.Exit); exits[len(exits)-1].State != "killed" {
				t.Fatalf("%s gave %+v", action, trace.Summary)
			}
			killed++
		}
	}
}

func TestAnActionOnAStepThatNeverComesIsWarnedOf(t *testing.T) {
	t.Parallel()
	for action, want := range map[string]string{"crash between chrage": "warning:chrage", "fail chrage": "warning:chrage", "fail charge 1": ""} {
		if got := story(runValid(t, order(lab.Spec{Interrupt: "goexit"}), action), tracer.Warning); got != want {
			t.Errorf("%s gave %q, want %q", action, got, want)
		}
	}
}
