package async_test

import (
	"fmt"
	"strings"
	"testing"

	"reentry/sim"
	"reentry/sim/host/goja"
	"reentry/sim/host/node"
	"reentry/sim/js"
	"reentry/tracer"
)

func TestMain(m *testing.M) {
	defer node.Dismiss()
	m.Run()
}

const pause = "const pause = (ms) => new Promise((done) => setTimeout(done, ms));\n"

// inWorkflow returns a workflow whose body begins on line 2.
func inWorkflow(body string) string {
	return "async function workflow(step) {\n" + body + "\n}\n" + pause
}

// wantWarnings runs source on goja and on Node. Each warning is written as its line, step and code.
func wantWarnings(t *testing.T, interrupt sim.Interrupt, source, want string) {
	t.Helper()
	hosts := map[string]func(js.Options) (tracer.Outcome, error){"goja": goja.Run}
	if _, err := node.Path(); err == nil {
		hosts["node"] = func(opts js.Options) (tracer.Outcome, error) {
			return node.Run(node.Options{Options: opts, Stays: true})
		}
	}
	for host, run := range hosts {
		var got []string
		recorder := tracer.NewRecorder(func(e tracer.Event) {
			if e.Kind == tracer.Warning {
				got = append(got, strings.Join(strings.Fields(fmt.Sprintln(e.Line, e.Step, e.Code)), " "))
			}
		})
		_, err := run(js.Options{File: "w.js", Source: source, Options: sim.Options{Interrupt: interrupt, Recorder: recorder}, Brief: true})
		if recorder.Close(); strings.Join(got, "; ") != want {
			t.Errorf("on %s: got %q, want %q (error: %v)", host, got, want, err)
		}
	}
}

func TestMistakesUnderOneInterrupt(t *testing.T) {
	for name, c := range map[string]struct {
		interrupt  sim.Interrupt
		body, want string
	}{
		"swallowed, then a return": {"panic", "\nawait step.run('a', () => 1).catch(() => {})", "3 a swallowed"},
		"swallowed by allSettled":  {"panic", "await Promise.allSettled([step.run('a', () => 1)])", "2 a swallowed"},
		"swallowed and wrapped":    {"panic", "try { await step.run('a', () => 1) } catch { throw new Error('x') }", "2 a swallowed"},
		"a step in a finally":      {"panic", "try { await step.run('a', () => 1) } finally {\nawait step.run('b', () => 2) }", "3 b late-step"},
		"a step in .finally":       {"panic", "await step.run('a', () => 1).finally(() =>\nstep.run('b', () => 2))", "3 b late-step"},
		"a nested step":            {"park", "await step.run('a', () =>\nstep.run('b', () => 2))", "3 b nested-step"},
		"nested after a timer":     {"park", "await step.run('a', async () => { await new Promise(setImmediate);\nawait step.run('b', () => 2) })", "3 b nested-step"},
		"nested when throwing":     {"panic", "await step.run('a', () =>\nstep.run('b', () => 2))", "3 b nested-step"},
		"once for a loop":          {"park", "for (const id of 'ab') await step.run(id, () => new Set())", "2 a lossy-result"},
	} {
		t.Run(name, func(t *testing.T) { wantWarnings(t, c.interrupt, inWorkflow(c.body), c.want) })
	}
}

func TestMistakesUnderEveryInterrupt(t *testing.T) {
	const declined = "class Declined extends TypeError {}; try { await step.run('a', () => { throw new Declined() }) } " +
		"catch (e) { if (e.name === 'Interrupt') throw e;\n"
	for name, c := range map[string]struct{ body, want string }{
		"never awaited":             {"step.run('a', () => 1)", "2 a unawaited-step"},
		"done in time by luck":      {"step.run('a', () => 1);\nawait step.run('b', () => pause(2))", "2 a unawaited-step"},
		"failing, unheard":          {"step.run('a', () => { throw 1 });\nawait step.run('b', () => pause(2))", "2 a unawaited-step"},
		"a sleep never awaited":     {"step.sleep('a', '1h')", "2 a unawaited-step"},
		"in forEach":                {"[1, 2].forEach(async () => {\nawait step.run('a', () => 1) })", "3 a unawaited-step"},
		"failing in forEach":        {"[1].forEach(async () => {\nawait step.run('a', () => { throw 1 }) }); await step.run('b', () => pause(2))", "3 a unawaited-step"},
		"an all never awaited":      {"Promise.all([step.run('a', () => 1)])", "2 a unawaited-step"},
		"beside a race":             {"await Promise.race([step.run('a', () => 1), step.sleep('b', '1h')]);\nstep.run('c', () => 1).then(() => {})", "3 c unawaited-step"},
		"in a timer":                {"setTimeout(() =>\nstep.run('a', () => 1), 9000)", "3 unawaited-step"},
		"behind a timer":            {"[1].forEach(async () => { await pause(9000);\nawait step.run('a', () => 1) })", "3 unawaited-step"},
		"a real sleep":              {"\nawait pause(100)", "3 real-time"},
		"many short sleeps":         {"for (let i = 0; i < 5; i++) await pause(20)", "2 real-time"},
		"the class thrown":          {declined + "e instanceof Declined }", "3 a error-identity"},
		"a class above that":        {declined + "e instanceof TypeError }", "3 a error-identity"},
		"other classes":             {declined + "e instanceof Error; e instanceof RangeError; new Declined() instanceof Declined }", ""},
		"a sleep inside a step":     {"await step.run('a', () => pause(100))", ""},
		"a timer that is left":      {"setTimeout(() => {}, 9000); await step.run('a', () => 1)", ""},
		"a branch that lost":        {"const b = (async () => { await step.sleep('a', '1h'); await step.run('c', () => 1) })(); await Promise.race([b, step.run('b', () => 1)])", ""},
		"a race of a Set":           {"await Promise.race(new Set([step.sleep('a', '1h'), step.run('b', () => 1)]))", ""},
		"a race by hand":            {"await new Promise((won, lost) => { step.sleep('a', '1h').then(won, lost); step.run('b', () => 1).then(won, lost) })", ""},
		"an all that fails":         {"await Promise.all([step.run('a', () => { throw 1 }), step.run('b', () => pause(2))]).catch((e) => { if (e.name === 'Interrupt') throw e })", ""},
		"failing before an await":   {"const a = step.run('a', () => { throw 1 }), b = step.run('b', () => { throw 2 }); await a; await b", ""},
		"after an all":              {"await Promise.all([step.run('a', () => 1), step.run('b', () => 2)]);\n[1].forEach(async () => { await step.run('c', () => 1) })", "3 c unawaited-step"},
		"an await that has resumed": {"setTimeout(() => {}, 9000); await pause(1);\nif (!step) await step.run('a', () => 1)", ""},
		"a timeout that lost":       {"await Promise.race([step.run('a', () => 1), pause(9000)]);\nawait step.run('b', () => 1)", ""},
	} {
		for _, interrupt := range []sim.Interrupt{sim.Park, sim.Panic} {
			t.Run(name+"/"+string(interrupt), func(t *testing.T) { wantWarnings(t, interrupt, inWorkflow(c.body), c.want) })
		}
	}
}

func TestAStepThatIsNeverYielded(t *testing.T) {
	wantWarnings(t, sim.Channel, "function* workflow(step) {\nstep.run('a', () => 1) }", "2 a unawaited-step")
}

func TestMistakesInScripts(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"main hangs":                        {pause + "async function main() { await pause(1);\nawait new Promise(() => {}) }\nmain()", "3 pending"},
		"main ends":                         {"async function main() { try { await new Promise((_, no) => setTimeout(no)) } catch {} }\nmain()", ""},
		"a workflow that is only mentioned": {"async function workflow(step) { 'use strict' }\nconsole.log(workflow.name)", "2 not-entered"},
		"a workflow that the script calls":  {"const workflow = async () => ({ a: 1 });\nworkflow()", ""},
		"a misspelled workflow":             {"async function Workflow(step) {}", "1 not-entered"},
	} {
		t.Run(name, func(t *testing.T) { wantWarnings(t, "", c.source, c.want) })
	}
}
