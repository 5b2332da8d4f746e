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
			wantLines(t, run(t, js.Options{Source: inWorkflow(c.body), Options: sim.Options{Interrupt: sim.Interrupt(c.interrupt)}}).told(tracer.Warning), c.want)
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

func TestMistakesAreWarnedOfOnTheirLine(t *testing.T) {
	const declined = "class Declined extends TypeError {}; try { await step.run('a', () => { throw new Declined() }) } " +
		"catch (e) { if (e.name === 'Interrupt') throw e;\n"
	for name, c := range map[string]struct{ body, want string }{
		"never awaited":           {"step.run('a', () => 1)", "2 a unawaited-step"},
		"done in time by luck":    {"step.run('a', () => 1);\nawait step.run('b', () => pause(2))", "2 a unawaited-step"},
		"failing, unheard":        {"step.run('a', () => { throw 1 });\nawait step.run('b', () => pause(2))", "2 a unawaited-step"},
		"a sleep never awaited":   {"step.sleep('a', '1h')", "2 a unawaited-step"},
		"in forEach":              {"[1, 2].forEach(async () => {\nawait step.run('a', () => 1) })", "3 a unawaited-step"},
		"failing in forEach":      {"[1].forEach(async () => {\nawait step.run('a', () => { throw 1 }) }); await step.run('b', () => pause(2))", "3 a unawaited-step"},
		"an all never awaited":    {"Promise.all([step.run('a', () => 1)])", "2 a unawaited-step"},
		"beside a race":           {"await Promise.race([step.run('a', () => 1), step.sleep('b', '1h')]);\nstep.run('c', () => 1).then(() => {})", "3 c unawaited-step"},
		"in a timer":              {"setTimeout(() =>\nstep.run('a', () => 1), 9000)", "3 unawaited-step"},
		"behind a timer":          {"[1].forEach(async () => { await pause(9000);\nawait step.run('a', () => 1) })", "3 unawaited-step"},
		"a real sleep":            {"\nawait pause(100)", "3 real-time"},
		"many short sleeps":       {"for (let i = 0; i < 5; i++) await pause(20)", "2 real-time"},
		"the class thrown":        {declined + "e instanceof Declined }", "3 a error-identity"},
		"a class above that":      {declined + "e instanceof TypeError }", "3 a error-identity"},
		"other classes":           {declined + "e instanceof Error; e instanceof RangeError; new Declined() instanceof Declined }", ""},
		"a sleep inside a step":   {"await step.run('a', () => pause(100))", ""},
		"a timer that is left":    {"setTimeout(() => {}, 9000); await step.run('a', () => 1)", ""},
		"a branch that lost":      {"const b = (async () => { await step.sleep('a', '1h'); await step.run('c', () => 1) })(); await Promise.race([b, step.run('b', () => 1)])", ""},
		"a race of a Set":         {"await Promise.race(new Set([step.sleep('a', '1h'), step.run('b', () => 1)]))", ""},
		"a race by hand":          {"await new Promise((won, lost) => { step.sleep('a', '1h').then(won, lost); step.run('b', () => 1).then(won, lost) })", ""},
		"an all that fails":       {"await Promise.all([step.run('a', () => { throw 1 }), step.run('b', () => pause(2))]).catch((e) => { if (e.name === 'Interrupt') throw e })", ""},
		"failing before an await": {"const a = step.run('a', () => { throw 1 }), b = step.run('b', () => { throw 2 }); await a; await b", ""},
	} {
		for _, interrupt := range []string{"park", "panic"} {
			t.Run(name+"/"+interrupt, func(t *testing.T) {
				var got []string
				for _, line := range run(t, js.Options{Source: inWorkflow(c.body) + pause, Options: sim.Options{Interrupt: sim.Interrupt(interrupt)}}).told(tracer.Warning) {
					_, warning, _ := strings.Cut(line, ":")
					got = append(got, warning)
				}
				if strings.Join(got, "; ") != c.want {
					t.Errorf("got %q, want %q", got, c.want)
				}
			})
		}
	}
}

func TestAStepThatIsNeverYieldedIsWarnedOf(t *testing.T) {
	r := complete(t, js.Options{Source: "function* workflow(step) {\nstep.run('a', () => 1) }"})
	wantLines(t, r.told(tracer.Warning, tracer.StepRun), "0 warning :2 a unawaited-step")
}
