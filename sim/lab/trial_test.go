package lab_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"reentry/sim/lab"
	"reentry/tracer"
)

func jsEngine(body string) lab.Program {
	return lab.Program{File: "engine.js", Source: "async function engine(workflow, memo) {\n" + body + "\n}"}
}

func goEngine(body string) lab.Program {
	return lab.Program{File: "engine.go", Source: `package engine; type Step = func(string, func() int) int
type Host = interface{ Load(string) (int, bool); Save(string, int); Settle() }
func Engine(workflow func(Step), host Host) {
` + body + "\n}"}
}

const remembering = `async (id, fn) => { if (!memo.has(id)) memo.set(id, await fn()); return memo.get(id) }`

var memoTrial = json.RawMessage(`"memo"`)

// The course's own check has the right engines, and the near misses.
func TestAWrongEngineIsToldWhatItDid(t *testing.T) {
	for want, engine := range map[string]lab.Program{
		"before the workflow had reached a step":   jsEngine(``),
		"with the workflow still at":               jsEngine(`workflow(` + remembering + `)`),
		"entered it again":                         jsEngine(`for (;;) await workflow(` + remembering + `)`),
		"would loop forever":                       jsEngine(`for (;;) workflow(() => new Promise(() => {}))`),
		"its function has never run":               jsEngine(`await workflow(() => 7)`),
		"ran a second time":                        jsEngine(`await workflow(async (id, fn) => (await fn(), fn()))`),
		"saved Promise":                            jsEngine(`await workflow((id, fn) => memo.set(id, fn()))`),
		"needs a key of its own":                   jsEngine(`await workflow(async (id, fn) => (memo.set("k", await fn()), memo.get("k")))`),
		"stopped the run there":                    jsEngine(`for (;;) await workflow(async (id, fn) => { if (!memo.has(id)) memo.set(id, await fn()); throw 1 }).catch(() => {})`),
		"line 2: unhandled rejection: Error: mine": jsEngine(`throw new Error("mine")`),
		"endless loop":                             goEngine(`for { host.Settle() }`),
		"deadlock! Blocked at line 4":              goEngine(`workflow(func(string, func() int) int { select {} })`),
		"panic: mine":                              goEngine(`workflow(func(string, func() int) int { panic("mine") })`),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			got := runValid(t, lab.Spec{Program: engine, Input: memoTrial, Limits: lab.Limits{Time: time.Minute}}).Summary
			if got.Outcome == tracer.Completed || !strings.Contains(got.Cause, want) {
				t.Errorf("it ended as %s: %s", got.Outcome, got.Cause)
			}
		})
	}
}

func TestAnEngineAndSimAreGivenOneWorkflowThatAnEditChanges(t *testing.T) {
	t.Parallel()
	run := func(engine lab.Program, interrupt string) (saves string, _ *tracer.Trace) {
		trace := runValid(t, lab.Spec{Program: engine, Interrupt: interrupt, Input: memoTrial, Limits: lab.Limits{Time: time.Minute}})
		for _, e := range eventsOf(trace, tracer.MemoSave) {
			saves += e.Step + "=" + e.Value + " "
		}
		return saves, trace
	}
	engine := jsEngine(`await workflow(` + remembering + `)`)
	yours, own := run(engine, "")
	sims, beside := run(engine, "sim")
	engine.Source += "\n// edited"
	if edited, _ := run(engine, ""); own.Summary.Outcome != tracer.Completed || yours != sims || yours == edited {
		t.Errorf("%s: yours saved %s, sim %s, and after an edit %s", own.Summary.Outcome, yours, sims, edited)
	}
	for trace, want := range map[*tracer.Trace]string{own: "memo.has", beside: "ctx.run.Ask"} {
		if line := strings.Split(trace.Header.Source, "\n")[eventsOf(trace, tracer.MemoHit)[0].Line-1]; !strings.Contains(line, want) {
			t.Errorf("a hit in %s is at %q", trace.Header.File, line)
		}
	}
}

func TestATrialRefusesWhatItCannotDo(t *testing.T) {
	t.Parallel()
	engine, l := jsEngine(``), sharedLab()
	l.Self = hostBinary(t)
	for name, c := range map[string]struct {
		spec    lab.Spec
		actions []lab.Action
		want    string
	}{
		"a database":       {lab.Spec{Program: engine, Durable: true}, nil, "tested once"},
		"a second run":     {lab.Spec{Program: engine}, []lab.Action{{}, {}}, "tested once"},
		"a deploy":         {lab.Spec{Program: engine}, []lab.Action{lab.Deploy(engine)}, "tested once"},
		"an unknown trial": {lab.Spec{Program: engine, Input: json.RawMessage(`"lop"`)}, nil, `"memo", "loop"`},
	} {
		if _, err := l.Run(t.Context(), c.spec, c.actions...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestAScriptThatCallsItsOwnEngineStaysAScript(t *testing.T) {
	script := jsEngine(``)
	if script.Source += "\nengine()"; lab.Interrupts(script) != nil {
		t.Errorf("it runs under %v", lab.Interrupts(script))
	}
}
