package inngest_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"reentry/sim/host/inngest"
	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

func TestFunctionsEndAsOnTheRealServer(t *testing.T) {
	const tooLong = `(platform-limit) → failed InngestErrTimeoutTooLong`
	cases := []struct{ function, input, actions, want, on3 string }{
		{function: "wait-first", actions: "run; run; pass 2h", want: `draft (held) (held) +1h0m0s quote=timeout ask (sent) → completed "silence"`, on3: `draft ask (sent) quote=event → completed "quoted"`},
		{
			function: "nudge", actions: "pass 5m; send shop/paid {}",
			want: `+1m0s nap=sleep (held) +4m0s paid=event nudge → completed "shop/paid"`, on3: `+1m0s nap=sleep nudge +4m0s paid=event → completed "shop/paid"`,
		},
		{
			function: "either", actions: "run; send shop/paid {}; pass 2h",
			want: `paid=event (held) +1h0m0s void=timeout book → completed "shop/paid"`, on3: `paid=event book → completed "shop/paid"`,
		},
		{
			function: "either-in-group", actions: "pass 2h",
			want: `+1m0s nap=sleep book (held) (losing-event) +59m0s paid=timeout → completed null`, on3: `+1m0s nap=sleep book → completed null`,
		},
		{function: "returns-the-race", actions: "pass 1m", want: `+1m0s nap=sleep (losing-event) → waiting`, on3: `+1m0s nap=sleep → completed null`},
		{function: "branches", actions: "pass 1m", want: `pick (held) +1m0s nap=sleep pack → completed`, on3: `pick pack +1m0s nap=sleep → completed`},
		{
			function: "wide", actions: "order pick bill; pass 1m",
			want: `pick bill (held) +1m0s nap=sleep pack → completed`, on3: `pick bill pack +1m0s nap=sleep → completed`,
		},
		{
			function: "wide", actions: "crash between bill & order pick bill; run; pass 1m",
			want: `pick bill (killed) bill (held) +1m0s nap=sleep pack → completed`, on3: `pick bill (killed) bill pack +1m0s nap=sleep → completed`,
		},
		{function: "one-fails", actions: "pass 1m", want: `bill (held) +1m0s nap=sleep refund ship → completed "refund"`, on3: `bill refund → completed "refund"`},
		{function: "fifth", want: `try +15s try +30s try +1m0s try +2m0s try → completed 5`},
		{function: "deadline", want: `try +1m0s limit=sleep +1m0s → completed "gave up"`, on3: `try +1m0s limit=sleep → completed "gave up"`},
		{function: "retry-after", want: `try +1s try +24h0m0s try → completed "done"`},
		{function: "match-missing", actions: "run; send shop/paid {}", want: `paid=event → completed {}`},
		{function: "cancel-missing", actions: "run; send shop/void {}", want: `(cancelled) → failed`},
		{function: "bare-field", actions: "run; run", want: `(bad-expression) → failed InvalidExpression`},
		{function: "impatient", actions: "pass 2h", want: `call +1m0s (outlived) +59m0s call::nap=sleep call::late → completed "InngestInvokeTimeoutError"`},
		{function: "impatient", actions: "run; advance 2h", want: `call +2h0m0s call::nap=sleep call::late → completed "InngestInvokeTimeoutError"`},
		{function: "cancelled-caller", actions: "run; send shop/void {}; pass 1h", want: `(cancels-all) call (cancels-all) (cancelled) (outlived) +1h0m0s (cancels-all) (cancelled) call::nap=sleep call::late → failed the workflow was cancelled`},
		{function: "finish", actions: "pass 2m", want: `+1m0s (cancelled) → failed`},
		{function: "user", want: `→ completed {}`},
		{function: "own-ids", want: `a a a:1 b:1 b b → completed [0,1,2,3,4,5]`},
		{function: "event-ids", want: `tell (sent) (sent) → completed [2,true]`},

		{function: "sleep-for", input: `{"length":"2y"}`, want: tooLong},
		{function: "wait-for", input: `{"length":"367d"}`, want: tooLong},
		{function: "sleep-for", input: `{"length":"1y"}`, want: `→ waiting`},
		{function: "fan-out", want: `(platform-limit) → failed InngestErrFunctionOverflowed`},
		{function: "big-event", want: `(platform-limit) tell → completed "refused"`},
		{function: "big-result", want: `load (platform-limit) → failed output_too_large`},
		{function: "many-retries", want: `(platform-limit) → completed 21`},

		{function: "sleep-for", input: `{"length":"1h30m"}`, want: `(bad-duration) nap=sleep → completed`},
		{function: "sleep-for", input: `{"length":"2d\n"}`, want: `(bad-duration) nap=sleep → completed`},
		{function: "sleep-for", want: `(bad-duration) nap=sleep → completed`},
		{function: "wait-for", input: `{"length":"soon"}`, want: `(bad-duration) paid=timeout → completed null`},
		{function: "sleep-for", input: `{"length":0}`, want: `nap=sleep → completed`},
		{function: "sleep-for", input: `{"length":"-5 Minutes"}`, want: `nap=sleep → completed`},
	}
	onEachVersion(t, func(t *testing.T, version string) {
		program, pool := project(t, version, nil)("production.ts"), lab.NewPool()
		defer pool.Close()
		trace := func(function, input, actions string) *tracer.Trace {
			spec := lab.Spec{Program: program, Function: function, Input: json.RawMessage(cmp.Or(input, string(order))), Simulation: &lab.Simulation{Pool: pool}}
			return run(t, spec, strings.Split(cmp.Or(actions, "run"), "; ")...)
		}
		for _, c := range sweep.OneIn(3, cases) {
			if version[0] == '3' {
				c.want = cmp.Or(c.on3, c.want)
			}
			words := slices.DeleteFunc(strings.Fields(story(trace(c.function, c.input, c.actions))), func(word string) bool {
				return word[0] == '|' || c.function == "big-event" && word[0] == '+' // the SDK sends again after random delays
			})
			if got := strings.Join(words, " "); !strings.HasPrefix(got, c.want) {
				t.Errorf("%s %s, %s:\n got %.300s\nwant %s", c.function, c.input, c.actions, got, c.want)
			}
		}
		if prints := eventsOf(trace("failure-event", "", ""), tracer.Print); !slices.ContainsFunc(prints, func(e tracer.Event) bool { return e.Text == "A broken Failed" }) {
			t.Errorf("onFailure printed %+v", prints)
		}
	})
}

func TestLimitsThatAreSlowToReach(t *testing.T) {
	sweep.Only(t)
	program := project(t, "4", nil)("production.ts")
	for function, want := range map[string]string{"big-state": "→ failed InngestErrStateOverflowed", "many-events": `→ completed "refused"`} {
		if got := story(run(t, lab.Spec{Program: program, Function: function, Limits: lab.Limits{Time: time.Hour}})); !strings.Contains(got, want) || !strings.Contains(got, "(platform-limit)") {
			t.Errorf("%s: got %.300s", function, got)
		}
	}
}

func TestAFunctionWithNoIDIsNotChosenSilently(t *testing.T) {
	functions := []inngest.Function{{Slug: "shop-a", ID: "a", Exported: true}, {Slug: "shop", Exported: true}}
	if _, choices, err := inngest.Choose(functions, "f.js", ""); err == nil || !slices.Equal(choices, []string{"a", "shop"}) {
		t.Errorf("the choices are %q, and the error %v", choices, err)
	}
	if fn, _, err := inngest.Choose(functions, "f.js", "shop"); err != nil || fn.Slug != "shop" {
		t.Errorf("chose %+v: %v", fn, err)
	}
}

func TestChooseSaysWhatIsMissing(t *testing.T) {
	two := []inngest.Function{{ID: "a", Exported: true}, {ID: "b", Exported: true}, {ID: "c"}}
	if _, choices, err := inngest.Choose(two, "f.js", "c"); !strings.Contains(fmt.Sprint(err), `no function with the ID "c"`) || !slices.Equal(choices, []string{"a", "b"}) {
		t.Errorf("the choices are %q, and the error %v", choices, err)
	}
	if _, choices, err := inngest.Choose(nil, "f.js", ""); !strings.Contains(fmt.Sprint(err), "exports no Inngest function") || choices != nil {
		t.Errorf("the choices are %q, and the error %v", choices, err)
	}
}
