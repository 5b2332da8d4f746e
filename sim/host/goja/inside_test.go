package goja_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"reentry/sim"
	"reentry/sim/js"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

// statements gives each line event as "LINE function/depth name=value…".
func (r result) statements() (lines []string) {
	for _, e := range r.events(tracer.Line) {
		line := fmt.Sprintf("%d %s/%d", e.Line, e.Text, e.Count)
		if e.Step != "" {
			line += " in " + e.Step
		}
		for _, v := range e.Vars() {
			line += " " + v.Name + "=" + v.Value
		}
		lines = append(lines, strings.NewReplacer("(top level)", "top", "(anonymous)", "fn").Replace(line))
	}
	return lines
}

// stacks gives each event of some kinds with its frames, the innermost first.
func (r result) stacks(kinds ...tracer.Kind) (lines []string) {
	for _, e := range r.events(kinds...) {
		line := strings.TrimSpace(fmt.Sprint(e.Kind, " ", e.State, " ", e.Value)) + " @"
		for _, f := range e.Frames() {
			line += strings.TrimRight(fmt.Sprintf(" %s%s:%d %s", f.File, f.Func, f.Line, f.State), " ")
		}
		lines = append(lines, line)
	}
	return lines
}

func TestVariablesFillAgainFromTheMemo(t *testing.T) {
	source := inWorkflow("const a = await step.run('a', () => [1]);", "return a;")
	wantLines(t, complete(t, js.Options{Source: source, Lines: true}).statements(),
		"2 workflow/1", "2 fn/1 in a", "2 workflow/1", "3 workflow/1 a=[ 1 ]")
}

func TestWhatIsInScope(t *testing.T) {
	for name, test := range map[string]struct{ file, source, want string }{
		"dead zone": {"", "function f() { return }\nf()\nlet a = 1\nf()", "2 top/1|1 f/2|3 top/1|4 top/1 a=1|1 f/2 a=1"},
		"var":       {"", "0\nif (true)\nvar a = 1\n0", "1 top/1 a=undefined|2 top/1 a=undefined|3 top/1 a=undefined|4 top/1 a=1"},
		"shadow":    {"", "let a = 1\n{ 0\nlet a = 2\n0 }\n0", "1 top/1|2 top/1|3 top/1|4 top/1 a=2|5 top/1 a=1"},
		"label":     {"", "out: for (let i = 0; i < 2; i++)\nfor (const k in [0])\ncontinue out", `1 top/1|2 top/1 i=0|3 top/1 i=0 k="0"|2 top/1 i=1|3 top/1 i=1 k="0"`},
		"patterns":  {"", "(({a, b: [c = 2, , ...d], ...e}, ...f) =>\na)({a: 1, b: []})", "1 top/1|2 fn/2 a=1 c=2 d=[] e={} f=[]"},
		"catch":     {"", "try { throw {a: 1} }\ncatch ({a}) { 0 }", "1 top/1|1 top/1|2 top/1 a=1"},
		"switch":    {"", "switch (2) { case 1: let a = 1\ncase 2: let b = 2\ndefault: 0 }", "1 top/1|2 top/1|3 top/1 b=2"},
		"else if":   {"", "if (false) 0\nelse if (true)\n0", "1 top/1|2 top/1|3 top/1"},
		"loops":     {"", "do\nbreak\nwhile (true)\nwhile (true)\nbreak", "1 top/1|2 top/1|4 top/1|5 top/1"},
		"class":     {"", "class A extends Object { constructor(a) {\nsuper() } }\nnew A(1)", "1 top/1|3 top/1|2 A/2 a=1"},
		"with":      {"", "let a\nwith ({get a() { throw 1 }})\n0", "1 top/1|2 top/1 a=undefined|3 top/1"},
		"await":     {"", "async function f(a) { await 0\nreturn }\nawait f(1)", "3 top/1|1 f/2 a=1|2 f/2 a=1"},
		"renamed":   {"a.ts", "type T = number\nconst a: T = 1\nfunction f(a: T) {\nreturn a }\nf(2)", "2 top/1|5 top/1 a=1|4 f/2 a=2"},
	} {
		t.Run(name, func(t *testing.T) {
			wantLines(t, complete(t, js.Options{File: test.file, Source: test.source, Lines: true}).statements(), strings.Split(test.want, "|")...)
		})
	}
}

func TestShowingAValueRunsNoCode(t *testing.T) {
	const prelude = "const ran = () => process.exit(1); Map.prototype.entries = Object.getOwnPropertyDescriptor = ran\n"
	for source, want := range map[string]string{
		`{ get a() { ran() }, toString: ran }`:                                   "{ a: [Getter], toString: [Function: ran] }",
		`new Proxy({}, { ownKeys: ran, get: ran })`:                              "Proxy",
		`Object.create(new Proxy({}, { getPrototypeOf: ran }))`:                  "{}",
		`new Map([["a", new Set([1n, -0.5])]])`:                                  `Map(1) { 'a' => Set(2) { 1n, -0.5 } }`,
		`[new Promise(() => {}), Promise.resolve(null), new TypeError("no")]`:    "[ Promise { <pending> }, Promise { null }, TypeError: no ]",
		`[new Date(0), Symbol("s"), new Uint8Array(9), new (class P { x = 1 })]`: "[ 1970-01-01T00:00:00.000Z, Symbol(s), Uint8Array(9), P { x: 1 } ]",
		`(a => (a.push(a), a))([])`:                                              "[ [ [ [Array] ] ] ]",
		`Array(1000).fill(0)`:                                                    "[ 0, 0, 0, 0, 0, 0, 0, 0, ... 992 more ]",
		`"é".repeat(1000)`:                                                       `"` + strings.Repeat("é", 78) + "…",
	} {
		lines := complete(t, js.Options{Source: prelude + "const v = " + source + "\n0", Lines: true}).statements()
		wantLines(t, lines[len(lines)-1:], "3 top/1 v="+want)
	}
}

func TestAParkedRunShowsItsSuspendedCallers(t *testing.T) {
	for source, want := range map[string]string{
		"async function load(step) { await 0\nawait step.run('a', () => 1) }\nasync function workflow(step) { const p = load(step)\nawait p }":      "parked await @ load:2 await workflow:4 await",
		"async function idle() {}\nasync function workflow(step) { idle()\nawait Promise.all([1].map(async () =>\nawait step.run('a', () => 1))) }": "parked await @ (anonymous):4 await workflow:3 await",
		"function* load(step) {\nyield step.run('a', () => 1) }\nfunction* workflow(step) {\nyield* load(step) }":                                   "parked yield @ load:2 yield workflow:4 yield",
	} {
		wantLines(t, complete(t, js.Options{Source: source, Stacks: true}).stacks(tracer.Parked), want)
	}
}

func TestAThrownInterruptClimbsAndIsSwallowed(t *testing.T) {
	r := complete(t, js.Options{Stacks: true, Source: `async function load(step) {
		try { await step.run("a", () => 1) }
		finally { console.log("closed") }
	}
	async function workflow(step) {
		try { await load(step) }
		catch {}
		finally {}
	}`, Options: sim.Options{Interrupt: "panic"}})
	wantLines(t, r.stacks(tracer.MemoMiss, tracer.Interrupt, tracer.Defer, tracer.Print, tracer.Recover),
		"memo_miss @ load:2 workflow:6",
		"interrupt panic @ load:2 await workflow:6 await",
		"defer panic @ load:3 workflow:6 await",
		"print @ load:3 workflow:6 await",
		"recover panic Interrupt: the run was interrupted @ workflow:7",
		"defer return @ workflow:8")
}

func TestALoopAroundATryCannotFillATrace(t *testing.T) {
	r := complete(t, js.Options{Stacks: true, Source: "for (let i = 0; i < 6000; i++) try { throw i } catch {}"})
	if got := len(r.events(tracer.Recover)); got != 5000 {
		t.Errorf("got %d events", got)
	}
}

func TestLinesEndWithAWarning(t *testing.T) {
	for source, want := range map[string]string{
		"for (let i = 0; i < 21000; i++) i":       "after the first 20000 events",
		"const f = (n) => n && f(n - 1); f(5000)": "on a stack of about",
	} {
		r := complete(t, js.Options{Lines: true, Source: source})
		if warning := r.only(t, tracer.Warning); !strings.Contains(warning.Text, want) || len(r.events(tracer.Line)) > 20000 {
			t.Errorf("%s: got %d lines and %+v", source, len(r.events(tracer.Line)), warning)
		}
	}
}

func BenchmarkLookingInside(b *testing.B) {
	source, err := os.ReadFile("../../../lessons/course/replay/workflow.js")
	if err != nil {
		b.Fatal(err)
	}
	var took [3]time.Duration
	for b.Loop() {
		for i, opts := range []js.Options{{}, {Stacks: true}, {Stacks: true, Lines: true}} {
			began := time.Now()
			opts.Source = string(source)
			complete(b, opts)
			took[i] += time.Since(began)
		}
	}
	b.ReportMetric(float64(took[1])/float64(took[0]), "stacks/plain")
	b.ReportMetric(float64(took[2])/float64(took[0]), "lines/plain")
}

func TestLookingInsideChangesNothingElse(t *testing.T) {
	sources := map[string]string{
		"plain throw": "function f() {\nthrow 1\n}\ntry {\nf()\n} finally {\n}",
		"defaults": `function f(a, b = () => b, {c} = {c: a}, ...d) { var a, e; return [a, typeof b(), c, d, e, arguments.length] }
			class A { #x = 1; static y; static { var z = 2; A.y = z } constructor(n = 1) { this.n = n } get x() { return this.#x } }
			class B extends A { constructor(...n) { const m = n; super(...m) } }
			function* g(n) { try { for (const i of [1, 2]) try { yield i; continue } finally { n++ } } finally { return n } }
			const all = []; for (let i = 0, j = () => i; i < 2; i++) all.push(() => i + j())
			console.log(f(1, () => 0, undefined, 4), new B(3).x, A.y, [...g(0)], all.map((f) => f()), eval("all.length"))`,
		"strict": "function f() { 'use strict'; return this }\nconsole.log(f(), String(f))",
		"kept error": inWorkflow("const a = step.run('a', () => 1); try { await a; throw [a] }",
			"catch { await (globalThis.b ??= step.run('b', () => 1), globalThis.c = step.run('c', () => 1)) }"),
	}
	paths, _ := filepath.Glob("testdata/scripts/*.js")
	for _, path := range append(sweep.OneIn(4, paths), "../../../lessons/course/replay/driver.js", "../../../lessons/course/replay/workflow.js") {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sources[path] = string(source)
	}
	for name, source := range sources {
		t.Run(name, func(t *testing.T) {
			plain, stacks := runAndCollect(t, js.Options{Source: source}), runAndCollect(t, js.Options{Source: source, Stacks: true})
			if wantLines(t, stacks.story(), plain.story()...); stacks.Summary != plain.Summary {
				t.Errorf("got %+v, want %+v", stacks.Summary, plain.Summary)
			}
			if !strings.Contains(source, "gc()") { // lines keep variables alive
				wantLines(t, run(t, js.Options{Source: source, Lines: true, Stacks: true}).story(), plain.story()...)
			}
			if slices.ContainsFunc(plain.events(tracer.Print, tracer.MemoMiss), func(e tracer.Event) bool { return e.Inside != nil }) {
				t.Error("a plain run looked inside")
			}
		})
	}
}
