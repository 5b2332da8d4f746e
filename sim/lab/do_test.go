package lab_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"reentry/sim/lab"
	"reentry/tracer"
)

var paidOrder = shared(`
	if paid, err := sim.Wait[bool](ctx, "paid", time.Hour); !paid {
		return err
	}
	for _, id := range []string{"ship", "ship", "mail#2"} {
		if _, err := sim.Step(ctx, id, func() (int, error) { return fmt.Println(id) }, sim.Retry(3, time.Hour)); err != nil {
			return err
		}
	}`)

func TestAnActionStaysArmedUntilItsStepComesUp(t *testing.T) {
	for actions, want := range map[string]string{
		"crash between ship; send paid":                               `"ship" crash:ship`,
		"fail ship 1; send paid":                                      `step_fail:ship "ship" "ship" "mail#2"`,
		"crash before ship#2; send paid; run":                         `"ship" crash:ship "ship" "mail#2"`,
		"fail ship#2 2; crash after mail#2; send paid; run":           `"ship" step_fail:ship step_fail:ship "ship" "mail#2" crash:mail#2`,
		"fail ship#2 1; crash after ship; send paid; run":             `"ship" crash:ship step_fail:ship "ship" "mail#2"`,
		"crash before ship; crash before ship; send paid; run":        `crash:ship crash:ship`,
		"crash after ship":                                            `warning:ship`,
		"crash after ship#3; send paid; advance 1h; crash after paid": `"ship" "ship" "mail#2" warning:ship#3 warning:paid`,
	} {
		t.Run(actions, func(t *testing.T) {
			t.Parallel()
			trace := runValid(t, paidOrder(lab.Spec{Interrupt: "goexit", RealTime: true}), strings.Split(actions, "; ")...)
			if got := story(trace, tracer.Print, tracer.Crash, tracer.StepFail, tracer.Warning); got != want {
				t.Errorf(" got %s\nwant %s", got, want)
			}
		})
	}
}

func TestAFailedWorkflowIsNotWoken(t *testing.T) {
	t.Parallel()
	runs := func(actions ...string) int {
		trace := runValid(t, paidOrder(lab.Spec{}), append([]string{"run", "advance 2h"}, actions...)...)
		if trace.Summary.Outcome != tracer.Failed {
			t.Fatalf("%q gave %+v", actions, trace.Summary)
		}
		return trace.Summary.Runs
	}
	if failed, told, asked := runs(), runs("send paid", "advance 1h", "pass 1h", "cancel"), runs("run"); told != failed || asked != failed+1 {
		t.Errorf("%d runs to fail, %d with news after it, and %d with a run", failed, told, asked)
	}
}

var daily = shared(`for range 3 { sim.Sleep(ctx, "day", 24*time.Hour) }`)

func TestTimePassesThroughEachWakeUp(t *testing.T) {
	t.Parallel()
	for actions, want := range map[string]string{
		"run; advance 3d":         "clock woke:day",
		"pass 3d":                 "clock woke:day clock woke:day clock woke:day",
		"run; pass 30d":           "clock woke:day clock woke:day clock woke:day",
		"run; pass 36h; pass 12h": "clock woke:day clock clock woke:day",
	} {
		for _, ticks := range []bool{false, true} {
			trace := runValid(t, daily(lab.Spec{RealTime: ticks}), strings.Split(actions, "; ")...)
			if got := story(trace, tracer.Clock, tracer.Woke); got != want {
				t.Errorf("%s, ticking %t: got %s", actions, ticks, got)
			}
		}
	}
}

var lossy = shared(`for range 3 { sim.Step(ctx, "a", func() (struct{ n int }, error) { return struct{ n int }{1}, nil }) }`)

func TestAWarningIsRecordedOnceUntilADeploy(t *testing.T) {
	t.Parallel()
	trace, err := sharedLab().Run(t.Context(), lossy(lab.Spec{Durable: true}), actionOf(t, "crash after a#2"), lab.Deploy(lossy(lab.Spec{}).Program))
	if err != nil {
		t.Fatal(err)
	}
	if got := story(trace, tracer.Warning, tracer.Deploy); got != "warning:a deploy warning:a" {
		t.Errorf("got %s", got)
	}
}

var payment = workflowOf(`
	who, _ := sim.Input[map[string]string](ctx)
	price, _ := sim.Step(ctx, "price", func() (int, error) { return 1, nil })
	sim.Step(ctx, "charge", func() (int, error) {
		sim.Effect(ctx, "charge", who["id"])
		sim.Effect(ctx, "mail", "")
		return 0, nil
	})
	_, err := sim.Wait[struct{}](ctx, "ok", time.Hour)
	sim.Step(ctx, "tell", func() (int, error) { return fmt.Println(who["id"], price, err == nil, errors.Is(err, sim.ErrCancelled)) })`)

func TestTheWorldOutlivesTheHost(t *testing.T) {
	t.Parallel()
	spec := lab.Spec{
		Program: payment, RealTime: true, DB: filepath.Join(t.TempDir(), "memo.db"),
		Input: json.RawMessage(`{"id":"o1","x":""}`), Results: map[string]json.RawMessage{"price#1": []byte("7"), "price": []byte("8")},
	}
	runValid(t, spec, "crash between charge")

	spec.Input, spec.Results = json.RawMessage(`{ "x": "", "id": "o1" }`), nil
	var effects []string
	for _, e := range eventsOf(runValid(t, spec, "run"), tracer.EffectLoad, tracer.Effect) {
		effects = append(effects, e.Text+":"+e.Value+":"+string(e.State))
	}
	if got, want := strings.Join(effects, " "), "charge:o1: mail:: charge:o1:ignored mail::done"; got != want {
		t.Errorf(" got %s\nwant %s", got, want)
	}

	spec.Input = json.RawMessage(`{"id":"o2"}`)
	if _, err := sharedLab().Open(t.Context(), spec); err == nil || !strings.Contains(err.Error(), `another input, {"id":"o1"`) {
		t.Errorf("another input gave %v", err)
	}

	spec.Input = nil
	runValid(t, spec, "crash between ok", "cancel")
	if got := story(runValid(t, spec, "run"), tracer.Print); got != `"o1 7 false true"` {
		t.Errorf("got %s", got)
	}
}

func TestAnEventNeedsNoValue(t *testing.T) {
	t.Parallel()
	spec := lab.Spec{Program: payment, Interrupt: "goexit", Results: map[string]json.RawMessage{"prize": []byte("7")}}
	if got := story(runValid(t, spec, "run", "send ok"), tracer.Print, tracer.Warning); got != `" 1 true false" warning:prize` {
		t.Errorf("got %s", got)
	}
}

func TestAttemptsAreKeptOverACrash(t *testing.T) {
	t.Parallel()
	spec := paidOrder(lab.Spec{RealTime: true, DB: filepath.Join(t.TempDir(), "memo.db")})
	runValid(t, spec, "fail ship 2", "crash between ship", "send paid")
	trace := runValid(t, spec, "fail ship")
	if made := eventsOf(trace, tracer.StepRun); len(made) != 1 || made[0].Count != 3 || trace.Summary.Outcome != tracer.Failed {
		t.Errorf("the last of three attempts was due, and it made %+v", made)
	}
}
