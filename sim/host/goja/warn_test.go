package goja_test

import (
	"strings"
	"testing"

	"reentry/sim"
	"reentry/sim/js"
	"reentry/tracer"
)

func TestACatchSwallowsAThrownInterrupt(t *testing.T) {
	r := complete(t, js.Options{Source: fixture(t, "workflows/catch.js"), Options: sim.Options{Interrupt: "panic"}})
	wantLines(t, r.describe(tracer.Warning, tracer.MemoSave, tracer.Print),
		"0 memo_save :4 fetch [1,2,3]", "0 print :8 finally", "0 warning :4 fetch swallowed",
		"0 memo_save :10 process [0]", "1 print :8 finally", "1 print :10 complete [ 0 ]")
}

func TestAParkedRunSeesNoCatchOrFinally(t *testing.T) {
	r := complete(t, js.Options{Source: fixture(t, "workflows/catch.js")})
	wantLines(t, r.describe(tracer.Warning, tracer.Print), "1 print :8 finally", "2 print :8 finally", "2 print :10 complete [ 2, 4, 6 ]")
}

func TestALossyResultIsNamed(t *testing.T) {
	for value, name := range map[string]string{
		"new Date(0)":              "an instance of Date",
		"({ list: [new Map()] })":  "an instance of Map",
		"new (class Order {})()":   "an instance of Order",
		"[NaN]":                    "NaN",
		"({ total: 1, add() {} })": "a function",
		"[1, undefined]":           "undefined in an array",
	} {
		r := complete(t, js.Options{Source: inWorkflow("await step.run('a', () => " + value + ")")})
		if e := r.only(t, tracer.Warning); e.Code != "lossy-result" || !strings.Contains(e.Text, " holds "+name+",") {
			t.Errorf("%s: %s: %s", value, e.Code, e.Text)
		}
	}
}

func TestAResultThatIsNoJSONFailsItsStep(t *testing.T) {
	for _, value := range []string{"10n", "{ const a = []; a.push(a); return a }"} {
		r := run(t, js.Options{Source: inWorkflow("await step.run('a', () => " + value + ")")})
		if e := r.only(t, tracer.StepFail); r.Summary.Outcome != tracer.Failed || !strings.HasPrefix(e.Text, "the result cannot be saved as JSON: ") {
			t.Errorf("%s: %s: %s", value, r.Summary.Outcome, e.Text)
		}
	}
}
