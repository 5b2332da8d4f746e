package js_test

import (
	"strings"
	"testing"

	"reentry/sim/js"
	"reentry/tracer"
)

func TestACatchSwallowsAThrownInterrupt(t *testing.T) {
	r := complete(t, js.Options{Source: fixture(t, "workflows/catch.js"), Interrupt: "panic"})
	wantLines(t, r.told(tracer.Warning, tracer.MemoSave, tracer.Print),
		"0 memo_save :4 fetch [1,2,3]", "0 print :8 finally", "0 warning :4 fetch swallowed",
		"0 memo_save :10 process [0]", "1 print :8 finally", "1 print :10 complete [ 0 ]")
}

func TestAParkedRunSeesNoCatchOrFinally(t *testing.T) {
	r := complete(t, js.Options{Source: fixture(t, "workflows/catch.js")})
	wantLines(t, r.told(tracer.Warning, tracer.Print), "1 print :8 finally", "2 print :8 finally", "2 print :10 complete [ 2, 4, 6 ]")
}

func TestWarningsPointAtTheirLine(t *testing.T) {
	for name, c := range map[string]struct{ interrupt, body, want string }{
		"swallowed, then a return": {"panic", "\nawait step.run('a', () => 1).catch(() => {})", "0 warning :3 a swallowed"},
		"swallowed by allSettled":  {"panic", "await Promise.allSettled([step.run('a', () => 1)])", "0 warning :2 a swallowed"},
		"swallowed and wrapped":    {"panic", "try { await step.run('a', () => 1) } catch { throw new Error('x') }", "0 warning :2 a swallowed"},
		"a step in a finally":      {"panic", "try { await step.run('a', () => 1) } finally {\nawait step.run('b', () => 2) }", "0 warning :3 b late-step"},
		"a step in .finally":       {"panic", "await step.run('a', () => 1).finally(() =>\nstep.run('b', () => 2))", "0 warning :3 b late-step"},
		"a nested step":            {"park", "await step.run('a', () =>\nstep.run('b', () => 2))", "0 warning :3 b nested-step"},
		"nested after a timer":     {"park", "await step.run('a', async () => { await new Promise(setImmediate);\nawait step.run('b', () => 2) })", "0 warning :3 b nested-step"},
		"nested when throwing":     {"panic", "await step.run('a', () =>\nstep.run('b', () => 2))", "0 warning :3 b nested-step"},
		"once for a loop":          {"park", "for (const id of 'ab') await step.run(id, () => new Set())", "0 warning :2 a lossy-result"},
	} {
		t.Run(name, func(t *testing.T) {
			wantLines(t, run(t, js.Options{Source: inWorkflow(c.body), Interrupt: c.interrupt}).told(tracer.Warning), c.want)
		})
	}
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
