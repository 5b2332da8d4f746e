package goja_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"reentry/sim"
	"reentry/sim/js"
)

func TestLineEndsAndAByteOrderMarkChangeNothing(t *testing.T) {
	for _, clean := range []string{
		fixture(t, "workflows/two-steps.js"), fixture(t, "workflows/generator.js"),
		fixture(t, "scripts/microtasks.js"), fixture(t, "scripts/top-level-await.mjs"),
		"console.log(`two\nlines`, String.raw`a\nb`.length, 'one \\\nline');\nconsole.log(String(() => {\n}).length)",
	} {
		want := complete(t, js.Options{Source: clean}).story()
		crlf := strings.ReplaceAll(clean, "\n", "\r\n")
		for _, saved := range []string{crlf, "\ufeff" + clean, "\ufeff" + crlf} {
			wantLines(t, complete(t, js.Options{Source: saved}).story(), want...)
		}
	}
}

func TestAFileNameDoesNotDisturbLines(t *testing.T) {
	for _, name := range []string{"我的 (copy).js", `C:\work\a:1:2.JS`} {
		r := run(t, js.Options{File: name, Source: "function f() {\nreturn new Error('x') }\nthrow f()"})
		if r.err == nil || r.err.Error() != "line 2: Error: x" {
			t.Errorf("%s: %v", name, r.err)
		}
	}
}

func TestInterruptsTellAWorkflowFromAScript(t *testing.T) {
	for source, want := range map[string][]string{
		"async function workflow(step) {}":             {"park", "panic"},
		"const workflow = async (step) => {}":          {"park", "panic"},
		"function* workflow(step) {}":                  {"channel"},
		"async function workflow() {} // workflow()":   {"park", "panic"},
		"async function workflow() {} ({}).workflow":   {"park", "panic"},
		"async function workflow() {} drive(workflow)": nil,
		"console.log('function workflow(step) {}')":    nil,
		"async function workflow(step) {":              nil,
		"":                                             nil,
	} {
		if got := interruptsOf(source); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestAnInterruptThatDoesNotFitIsRefused(t *testing.T) {
	r := run(t, js.Options{Source: inWorkflow(), Options: sim.Options{Interrupt: "goexit"}})
	if r.Len() > 0 || r.err == nil || r.err.Error() != `test.js runs under park or panic, not "goexit"` {
		t.Errorf("%d events, and %v", r.Len(), r.err)
	}
}

func TestCheckNamesTheLine(t *testing.T) {
	for source, text := range map[string]string{
		"\nlet a = ;":                             "Unexpected token ;",
		"await 1;\nlet a = ;":                     "Unexpected token ;",
		"let a;\nlet a;":                          "already been declared",
		"\nimport fs from 'fs';":                  "no packages or Node modules",
		"await 1;\nimport fs from 'fs';":          "no packages or Node modules",
		"\nimport './mail.js'":                    "not in a folder",
		"\nasync function* numbers() {}":          "Async generators are not supported",
		"function f() {\nawait g() }":             "await",
		"async function workflow(step) {\nf();\n": "Unexpected end of input",
	} {
		line := strings.Count(source, "\n") + 1
		e, ok := errors.AsType[*js.SyntaxError](check("test.js", source))
		if !ok || e.Line != line || !strings.Contains(e.Text, text) {
			t.Errorf("%q: got %v, want line %d: %s", source, e, line, text)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, name := range []string{"workflows/catch.js", "workflows/generator.js", "scripts/top-level-await.mjs"} {
		f.Add(fixture(f, name))
	}
	f.Add("await 1\r\r\u2028)")
	f.Fuzz(func(t *testing.T, source string) {
		err := check("test.js", source)
		if e, ok := errors.AsType[*js.SyntaxError](err); err != nil && (!ok || e.Line < 0 || e.Text == "") {
			t.Errorf("%#v", err)
		}
	})
}
