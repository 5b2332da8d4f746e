package node_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"reentry/sim/lab"
	"reentry/sim/testkit/sdktest"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

var runtimes = []string{lab.Goja, lab.Node}

func TestSecretsStayOutOfTheTraceAndInTheMemo(t *testing.T) {
	t.Setenv("SHOP_TOKEN", "dummy/value+12345")
	spec := inNode(t, "w.js", `export async function workflow({ step }) {
  const token = process.env.SHOP_TOKEN, cut = "x".repeat(70) + token, loaded = ["dummy", "from", "file"].join("-");
  const saved = await step.run("for " + token, () => token);
  await step.run("long", () => "x".repeat(2034) + token);
  console.log(encodeURIComponent(token), loaded, cut.length);
  return [saved, saved.length];
}`, ".env", "OTHER_SECRET=dummy-from-file")
	for _, spec.Runtime = range runtimes {
		spec.Lines = true
		trace := traceOf(t, spec, `crash after "for $SHOP_TOKEN"`, "run")
		var written strings.Builder
		same(t, trace.Write(&written), nil)
		_, events, _ := strings.Cut(written.String(), "\n")
		same(t, strings.Count(events, "dumm"), 0)
		same(t, told(trace, textAt, tracer.Crash, tracer.Print), `:3 killed after step "for $SHOP_TOKEN" was saved`+"\n:5 $SHOP_TOKEN $OTHER_SECRET 87")
		same(t, trace.Summary.Result, `["$SHOP_TOKEN",17]`)
	}
}

func TestAMemoBelongsToOneFunction(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	function := func(id string) string {
		return fmt.Sprintf(`export const %s = inngest.createFunction({ id: %[1]q, triggers: [{ event: "a" }] }, ({ step }) => step.run("pay", () => %[1]q));`, id)
	}
	const head = `import { Inngest } from "inngest"; const inngest = new Inngest({ id: "shop" });`
	dir := sdktest.Project(t, "4", map[string]string{"both.js": head + function("charge") + function("refund"), "one.js": head + function("refund")})
	db, simulation := filepath.Join(dir, "t.db"), sealedInPool(t, lab.Spec{}).Simulation
	run := func(file, id string) error {
		program, err := lab.ReadProgram(filepath.Join(dir, file))
		same(t, err, nil)
		_, err = testLab.Run(t.Context(), lab.Spec{Program: program, Function: id, DB: db, Simulation: simulation})
		return err
	}
	same(t, run("both.js", "charge"), nil)
	before, _ := os.ReadFile(db)
	for file, id := range map[string]string{"both.js": "refund", "one.js": ""} {
		if err := run(file, id); !errors.As(err, new(*lab.Refusal)) || !strings.Contains(err.Error(), `the steps of "charge"`) {
			t.Errorf("%s gave %v", file, err)
		}
	}
	after, _ := os.ReadFile(db)
	same(t, bytes.Equal(before, after), true)
	same(t, run("both.js", "shop-charge"), nil)
}

func lastVars(trace *tracer.Trace) string {
	all := told(trace, func(e tracer.Event) string { return fmt.Sprint(e.Vars()) }, tracer.Line)
	return all[strings.LastIndex(all, "\n")+1:]
}

func TestLookingAtAValueRunsNoCode(t *testing.T) {
	t.Parallel()
	spec := inNode(t, "w.js", `let reads = 0;
class Cart extends Map { get size() { return reads++ } get [Symbol.toStringTag]() { reads++ } [Symbol.iterator]() { reads++ } }
class Oops extends Error { get message() { reads++ } get name() { reads++ } static [Symbol.hasInstance]() { reads++ } }
export async function workflow() {
  const trap = () => void reads++, proxy = new Proxy({}, { get: trap, ownKeys: trap, getOwnPropertyDescriptor: trap, getPrototypeOf: trap });
  const cart = new Cart([[1, "a"]]), oops = new Oops(), heir = Object.create(proxy), kept = Promise.resolve(cart), failed = Promise.reject(oops);
  const plain = { get a() { reads++ }, b: [1, proxy], [Symbol.for("nodejs.util.inspect.custom")]: trap, [Symbol.toPrimitive]: trap };
  const one = Promise.resolve(1), never = new Promise(() => {});
  failed.catch(Boolean);
  return [reads, cart, oops, heir, kept, plain, one, never][0];
}`)
	for _, spec.Runtime = range runtimes {
		spec.Lines = true
		trace := traceOf(t, spec)
		same(t, trace.Summary.Result, "0")
		if spec.Runtime == lab.Node {
			same(t, lastVars(trace), "[{reads 0} {trap [Function: trap]} {proxy Proxy} {cart Cart(1) { 1 => 'a' }} {oops Oops} {heir {}} "+
				"{kept Promise { Cart(1) { 1 => 'a' } }} {failed Promise { <rejected> Oops }} {plain { a: [Getter], b: [ 1, Proxy ] }} "+
				"{one Promise { 1 }} {never Promise { <pending> }}]")
		}
	}
}

func TestALongProgramHasTheLinesOfAShortOne(t *testing.T) {
	t.Parallel()
	const program = `export async function workflow({ step }) {
  let n = 0, a;
  const pair = (x) => ({ x }), mixed = (x) => (x ?? 1) * 2, noted = () => (
    // a comment
    n++
  );
  outer: for (const i of [1, 2]) if (i > 1) break outer; else n += mixed(i);
  do noted(); while (n < 3);
  ({ x: a } = pair(n));
  (new Date()).getTime();
  switch (a) { case 3: console.log(await step.run("a", () => a)) }
  if (a) console.log(new Error("here").stack.split("\n")[1]);
  return n;
}
`
	lines := func(source string) string {
		spec := inNode(t, "w.js", source)
		spec.Lines = true
		return told(traceOf(t, spec), textAt, tracer.Line, tracer.Print, tracer.MemoMiss, tracer.Return)
	}
	same(t, lines(program+"function unused() {"+strings.Repeat("f();", 400)+"}"), lines(program))
}

func TestBadImportsNameTheirCause(t *testing.T) {
	for want, files := range map[string][]string{
		"cannot import a.js: line 2 is not UTF-8":   {"w.js", `import "./a.js"`, "a.js", "\nconsole.log('caf\xe9')"},
		"cannot import a.json: the file has zero":   {"w.js", `import "./a.json"`, "a.json", "\xff\xfe1\x00"},
		"tsconfig.json:2:":                          {"w.ts", `import "@/a"`, "tsconfig.json", "{\n\"compilerOptions\" {}}"},
		"tsconfig.json:1:13: Cannot find base conf": {"w.ts", `import "@/a"`, "tsconfig.json", `{"extends": "./gone.json"}`},
	} {
		spec := inNode(t, files...)
		for _, spec.Runtime = range runtimes {
			_, err := testLab.Run(t.Context(), spec)
			if (spec.Runtime == lab.Node || files[0] == "w.js") && !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s: got %v, want %s", spec.Runtime, err, want)
			}
		}
	}
}

func TestLargeJSONAndAnAliasOfAPackage(t *testing.T) {
	t.Parallel()
	spec := inNode(t, "w.ts", `import all, { name } from "./a.json"; import list from "./b.json" with { type: "json" }; import where from "alias";
console.log(name, all.pad.length, list.length, where)`,
		"a.json", "\uFEFF"+`{"name": "é", "pad": "`+strings.Repeat("x", 40_000)+`"}`, "b.json", "["+strings.Repeat("1,", 20_000)+"1]",
		"tsconfig.json", `{"compilerOptions": {"paths": {"alias": ["./node_modules/p/index.js"]}}}`,
		"node_modules/p/index.js", `module.exports = module.filename.endsWith("index.js")`)
	same(t, told(traceOf(t, spec), textAt, tracer.Print, tracer.Crash), ":2 é 40000 20001 true")
}

func TestAProgramThatCompilesToNothingCompletes(t *testing.T) {
	t.Parallel()
	same(t, traceOf(t, inNode(t, "w.ts", `import "./a"`, "a.ts", "export type A = 1")).Summary.Outcome, tracer.Completed)
}

// BenchmarkGrowth reports the time of a program against one a tenth of its size. Linear growth gives at most 10.
func BenchmarkGrowth(b *testing.B) {
	repeat := func(format string, n int) (text string) {
		for i := range n {
			text += fmt.Sprintf(format, i)
		}
		return text
	}
	for name, files := range map[string]func(tenths int) []string{
		"statements": func(n int) []string {
			return []string{"w.js", "function f() {" + repeat("const v%d = 1;\n", 400*n) + "} f()"}
		},
		"json": func(n int) []string {
			return []string{"w.js", `import "./a.json"`, "a.json", "[" + strings.Repeat(`{"id":1,"tags":["a"]},`, 55_000*n) + "1]"}
		},
		"imports": func(n int) []string {
			files := []string{"w.js", repeat("import './m%d.js';\n", 300*n)}
			for i := range 300 * n {
				files = append(files, fmt.Sprintf("m%d.js", i), "globalThis.v = 1")
			}
			return files
		},
	} {
		b.Run(name, func(b *testing.B) {
			var took [2]time.Duration
			specs := []lab.Spec{inNode(b, files(1)...), inNode(b, files(10)...)}
			for b.Loop() {
				for i, spec := range specs {
					began := time.Now()
					spec.Lines = name == "statements"
					same(b, traceOf(b, spec).Summary.Outcome, tracer.Completed)
					took[i] += time.Since(began)
				}
			}
			b.ReportMetric(float64(took[1])/float64(took[0]), "x-small")
		})
	}
}
