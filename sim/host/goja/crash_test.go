package goja_test

import (
	"strings"
	"testing"

	"reentry/sim/js"
	"reentry/tracer"
)

func TestACrashNamesItsCauseAndLine(t *testing.T) {
	for name, c := range map[string]struct{ source, code, text string }{
		"fetch":                  {"\nfetch('/')", "unsupported", "fetch is not supported"},
		"require in a try":       {"try {\nrequire('fs') } catch {} finally { console.log('no') }", "unsupported", "require is not supported"},
		"fetch in a step":        {inWorkflow("await step.run('a', () => fetch('/'))"), "unsupported", "fetch is not supported"},
		"step.invoke":            {inWorkflow("await step.invoke('a')"), "unsupported", "step.invoke is not supported"},
		"a signal":               {"\nprocess.on('SIGINT', () => {})", "unsupported", `process.on("SIGINT") is not supported`},
		"console.table":          {"\nconsole.table([])", "unsupported", "console.table is not supported"},
		"a yield of two steps":   {"function* workflow(step) {\nyield [step.run('a', () => 1), step.run('b', () => 2)] }", "unsupported", "one at a time"},
		"a yield of nothing":     {"function* workflow(step) {\nyield }", "unsupported", "one at a time"},
		"a listener that throws": {"process.on('uncaughtException', () => {\nthrow new Error('again') });\nthrow 1", "exception", "Error: again"},
		"an unknown global":      {"\nBufer.from('')", "exception", "Bufer is not defined"},
		"a thrown string":        {"setTimeout(() => {\nthrow 'up' })", "exception", "'up'"},
		"a rejection":            {"(async () => { await 1;\nthrow new RangeError('far') })()", "unhandled-rejection", "RangeError: far"},
		"endless recursion":      {"\nfunction f() { f() }\nf()", "stack-overflow", "stack overflow"},
		"recursion in a step":    {inWorkflow("await step.run('a', function f() { f() })"), "stack-overflow", "stack overflow"},
		"an exit status":         {"\nprocess.exit(3)", "exit", "status 3"},
		"an exit in a step":      {inWorkflow("await step.run('a', () => process.exit(0))"), "exit", "status 0"},
		"a hung workflow":        {inWorkflow("await new Promise(() => {})"), "deadlock", "the workflow can never continue"},
		"a hung step":            {"async function workflow(step) { await step.run('a', async () => {\nawait new Promise(() => {}) }) }", "deadlock", `step "a" can never continue`},
		"a step's hung result":   {"async function workflow(step) { const a =\nstep.run('a', () => new Promise(() => {}));\nreturn a }", "deadlock", `step "a" can never continue`},
		"a hung top level":       {"\nawait new Promise(() => {})", "deadlock", "the top-level await can never continue"},
	} {
		t.Run(name, func(t *testing.T) {
			r := run(t, js.Options{Source: c.source})
			e := r.only(t, tracer.Crash)
			if string(e.Code) != c.code || e.Line != 2 || !strings.Contains(e.Text, c.text) {
				t.Errorf("%s on line %d: %s\nwant %s on line 2: %s", e.Code, e.Line, e.Text, c.code, c.text)
			}
			if r.Summary.Outcome != tracer.Crashed || r.err == nil || r.err.Error() != "line 2: "+e.Text {
				t.Errorf("ended as %q with %v", r.Summary.Outcome, r.err)
			}
			wantLines(t, r.describe(tracer.Print, tracer.MemoSave, tracer.Return))
		})
	}
}

func TestACrashKeepsAnUnfinishedLine(t *testing.T) {
	wantLines(t, run(t, js.Options{Source: "process.stdout.write('half'); throw 1"}).printed(), "half")
}

func TestAWrongCallOfStepRunSaysWhatItTakes(t *testing.T) {
	for _, arguments := range []string{"", "'a'", "() => 1", "1, () => 1", "'', () => 1", "'a', Promise.resolve()"} {
		r := run(t, js.Options{Source: inWorkflow("await step.run(" + arguments + ")")})
		if e := r.only(t, tracer.Return); e.Line != 2 || !strings.Contains(e.Text, "takes an ID and a function") {
			t.Errorf("step.run(%s): line %d: %s", arguments, e.Line, e.Text)
		}
	}
}

func TestAFailureNamesItsLine(t *testing.T) {
	for _, source := range []string{
		inWorkflow("throw 'no'"),
		"function* workflow(step) {\nyield step.run('a', () => { throw 'no' }) }",
	} {
		if e := run(t, js.Options{Source: source}).only(t, tracer.Return); e.State != "error" || e.Line != 2 || e.Text != "no" {
			t.Errorf("%s: %+v", source, e)
		}
	}
}
