package goja_test

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"reentry/sim/js"
	"reentry/tracer"
)

func TestWhatOnlyNodeHasIsNeverTheProgramsFailure(t *testing.T) {
	for use, name := range map[string]string{
		"new Intl.NumberFormat()": "Intl", "globalThis.fetch('/')": "fetch", "require(String(1))": "require",
		"({ WebAssembly })": "WebAssembly", "crypto.subtle.digest()": "crypto.subtle", "(({ subtle }) => 1)(crypto)": "crypto.subtle",
		"new ArrayBuffer(1).resize(2)": "ArrayBuffer.prototype.resize", "process['ver' + 'sions'].node": "process.versions",
		"[typeof Buffer, Buffer.from('')]": "Buffer", "!Intl.Collator": "Intl", "new TextDecoder('latin1')": "TextDecoder for 'latin1'",
	} {
		for _, file := range []string{"test.js", "test.ts"} {
			t.Run(file+" "+use, func(t *testing.T) {
				r := run(t, js.Options{File: file, Source: inWorkflow("await step.run('a', () => { try {", "return "+use, "} catch {} }).catch(() => {})")})
				wantLines(t, r.describe(tracer.Crash, tracer.StepFail, tracer.MemoSave),
					"0 crash :3 unsupported "+name+" is not supported by the built-in JavaScript engine: use --runtime node")
			})
		}
	}
}

func TestAFallbackIsTakenAndTheProgramsOwnNamesWork(t *testing.T) {
	for source, want := range map[string]string{
		"console.log(typeof Intl, typeof fetch, typeof crypto.subtle, typeof console.table, typeof globalThis['Blob'])": "undefined undefined undefined undefined undefined",
		"console.log('Intl' in globalThis, 'URL' in globalThis, !globalThis.fetch, crypto.subtle === undefined)":        "false true true true",
		"console.log(globalThis.Intl?.Collator, process.cwd?.() ?? 1, crypto.subtle ? 1 : 2)":                           "undefined 1 2",
		"if (globalThis.crypto && crypto.subtle) console.log(1); else console.log(2)":                                   "2",
		"globalThis.fetch ??= () => 1; console.table ||= () => 2; console.log(fetch(), console.table())":                "1 2",
		"ArrayBuffer.prototype.resize = () => 1; console.log(new ArrayBuffer(0).resize())":                              "1",
		"var File; class Event {}; function Request() {}; console.log(File, Event.name, ((Intl) => Intl)(1))":           "undefined Event 1",
		"var URL = 'mine'; console.log(String(new URLSearchParams('a=1')), URL)":                                        "a=1 mine",
		"try { nowhere } catch (e) { console.log(e.name) }":                                                             "ReferenceError",
		"try { ({}).resize() } catch (e) { console.log(e.name) }":                                                       "TypeError",
	} {
		for _, file := range []string{"test.js", "test.ts"} {
			t.Run(file+" "+source, func(t *testing.T) {
				wantLines(t, complete(t, js.Options{File: file, Source: source, Lines: true, Stacks: true}).printed(), want)
			})
		}
	}
}

// listNames prints the path of each global, and of each public member of one that is provided here.
const listNames = `
const hidden = /^(_[^_]|(constructor|arguments|caller|toJSON)$)/, modules = require("module").builtinModules;
const members = (o) => (o && o !== Object.prototype && o !== Function.prototype ? [...Object.getOwnPropertyNames(o), ...members(Object.getPrototypeOf(o))] : []);
const paths = [];
for (const name of Object.getOwnPropertyNames(globalThis)) {
  if (modules.includes(name) && !["console", "process", "crypto"].includes(name)) continue;
  paths.push([name]);
  const value = name === "crypto" ? require("crypto").webcrypto : globalThis[name];
  if (Object(value) !== value || value === globalThis || name === "DOMException") continue;
  for (const key of members(value)) if (!hidden.test(key) && key !== "prototype") paths.push([name, key]);
  if (!name.startsWith("Abort") && name !== "TextDecoder") for (const key of members(value.prototype)) if (!hidden.test(key)) paths.push([name, "prototype", key]);
}
console.log(JSON.stringify(paths));`

func TestAllThatNodeHasIsProvidedOrRefused(t *testing.T) {
	if version, err := exec.CommandContext(t.Context(), "node", "--version").Output(); err != nil || !strings.HasPrefix(string(version), "v20.") {
		t.Skip("there is no Node 20 on the PATH to compare with")
	}
	paths, err := exec.CommandContext(t.Context(), "node", "-e", "{"+listNames+"}").Output()
	if err != nil {
		t.Fatal(err)
	}
	// Reflect.has is no feature test in the source, so it is true of what is refused.
	r := complete(t, js.Options{Source: `let checked = 0;
		for (const path of ` + string(paths) + `) {
			if (path.length > 1 && typeof globalThis[path[0]] === "undefined") continue;
			const owner = path.slice(0, -1).reduce((object, key) => object[key], globalThis);
			if (owner && Reflect.has(owner, path.at(-1))) checked++; else console.log(path.join("."));
		}
		console.log(checked > 1000)`})
	wantLines(t, r.printed(), "true")
}

func TestRandomValuesComeFromTheGivenSource(t *testing.T) {
	values := func(seed uint64) string {
		source := inWorkflow("console.log(crypto.randomUUID(), crypto.getRandomValues(new Uint8Array(4)).join())")
		return complete(t, js.Options{Source: source, Random: rand.New(rand.NewPCG(seed, 0)).Float64}).printed()[0]
	}
	if first, again, other := values(1), values(1), values(2); first != again || first == other {
		t.Errorf("one seed gave %s and %s, and another %s", first, again, other)
	}
}
