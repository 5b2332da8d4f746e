package goja_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reentry/sim/js"
	"reentry/tracer"
)

// project writes files, given as name and text in turn, and leaves the first
// unsaved, as an editor may.
func project(t *testing.T, files ...string) js.Options {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path, text := filepath.Join(dir, files[i]), files[i+1]
		if i == 0 {
			text = "stale"
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return js.Options{File: files[0], Source: files[1], Path: filepath.Join(dir, files[0])}
}

func TestLinesAreThoseOfTheEntryFile(t *testing.T) {
	const entry = `import { charge } from "./lib/pay.js";
import type { Step } from "a-package";
interface Order {
  price: number;
}
enum Unit { Euro = "€" }

export async function workflow(step: Step): Promise<string> {
  const order: Order = await step.run("load", () => ({ price: 4 }));
  const paid = await charge(step, order.price);
  console.log("é", paid);
  return paid + Unit.Euro;
}`
	const pay = `import rates from "./rates.json";
export function workflow() {}
export async function charge(step: any, price: number) {
  await null;
  return step.run("charge", () => price * rates.tax);
}`
	for name, source := range map[string]string{
		"order.ts": entry, "我的 #1 (100%).MTS": "\ufeff" + strings.ReplaceAll(entry, "\n", "\r\n"),
		"unexported.ts": strings.Replace(entry, "export ", "", 1), "awaiting.ts": entry + "\nawait null;",
	} {
		r := complete(t, project(t, name, source, "lib/pay.ts", pay, "lib/rates.json", `{"tax": 2}`))
		wantLines(t, r.describe(tracer.Enter, tracer.StepRun, tracer.Print, tracer.Return, tracer.Warning),
			"0 enter :8", "0 step_run :9 load", "1 enter :8", "1 step_run :10 charge", "2 enter :8", "2 print :11 é 8", `2 return :0 "8€"`)
	}
}

func TestAWorkflowMayBeExported(t *testing.T) {
	const body = `(step) { return step.run("a", () => 1) }`
	for _, source := range []string{
		"export async function workflow" + body,
		"export default async function workflow" + body,
		"export default async function " + body,
		"export default async function order" + body,
		"const order = async function " + body + "; export default order",
		"async function order" + body + "; export { order as workflow }",
		"async function workflow" + body + "; export default workflow",
		"export const price = 1; async function workflow" + body,
		`export const workflow = async (step) => step.run("a", () => 1)`,
		`export default function* (step) { return yield step.run("a", () => 1) }`,
	} {
		if r := complete(t, js.Options{Source: source}); r.Summary.StepsRun != 1 || r.only(t, tracer.Return).Value != "1" {
			t.Errorf("%s: %+v", source, r.Summary)
		}
	}
}

func TestAnImportMayLeadBackToTheEntry(t *testing.T) {
	r := complete(t, project(t,
		"a.js", "import { twice } from './b.js';\nexport const n = 2;\nconsole.log(twice())",
		"b.js", "import { n } from './a.js'; export const twice = () => 2 * n"))
	wantLines(t, r.describe(tracer.Print), "0 print :3 4")
}

func TestAnErrorInAnImportNamesItsFile(t *testing.T) {
	for imported, want := range map[string]string{
		"\nexport const f = ;":                           `lib/a.ts:2:18: Unexpected ";"`,
		"\nimport 'node:fs'; export function f() {}":     `lib/a.ts:2:8: cannot import "node:fs": there are no packages`,
		"\nimport './gone'; export function f() {}":      `lib/a.ts:2:8: cannot import "./gone": there is no such file`,
		"export function g() {}":                         `line 1: No matching export in "lib/a.ts" for import "f"`,
		"export function f() {\nthrow new Error('no') }": "line 3: Error: no (at lib/a.ts:2:",
	} {
		r := run(t, project(t, "a.ts", "import { f } from './lib/a';\n\nf()", "lib/a.ts", imported))
		if r.err == nil || !strings.HasPrefix(r.err.Error(), want) {
			t.Errorf("%q: got %v, want %s", imported, r.err, want)
		}
	}
}

func TestTypeScriptWithOnlyTypesIsAnEmptyScript(t *testing.T) {
	wantLines(t, complete(t, js.Options{File: "a.ts", Source: "type A = 1"}).story(), "0 enter :0", "0 return :0")
}
