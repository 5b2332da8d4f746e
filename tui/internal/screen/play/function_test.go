package play

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"reentry/sim/lab"
	"reentry/sim/testkit/sdktest"
	"reentry/sim/testkit/sweep"
)

func TestASaveOfAnImportedFileRunsItAgain(t *testing.T) {
	l, path := newLearner(t), newFile(t, "a.js", `import "./lib/b.js";`)
	lib := filepath.Join(filepath.Dir(path), "lib")
	must(t, os.Mkdir(lib, 0o700))
	write(t, filepath.Join(lib, "b.js"), script(1))
	l.env.NoWatch = false
	l.openFile(path)
	l.sees("answer 1")
	writeByRenaming(t, filepath.Join(lib, "b.js"), `import "./c.js";`)
	l.sees("c.js")
	write(t, filepath.Join(lib, "c.js"), script(2))
	l.sees("answer 2")
	write(t, filepath.Join(lib, "c.js"), script(3))
	l.sees("answer 3")
}

func TestCompareAndVerifyKeepTheRuntime(t *testing.T) {
	sweep.Only(t) // it starts Node many times
	if !sdktest.HasNode() {
		t.Skip("this needs Node")
	}
	l := newLearner(t)
	l.env.Runner.Runtime = lab.Node
	l.openFile(newFile(t, "a.mjs", "import { EOL } from \"node:os\";\nexport "+unkeyed))
	l.sees("finalized by V8", "collector V8's")
	l.Do("c", "1")
	l.matches(`park .*V8's collector +panic .*V8's collector`)
	l.Do("esc", "V")
	l.sees("line 4, repeated-effect")
}

func TestAFunctionIsChosenAndFollowedIntoAnotherFile(t *testing.T) {
	sweep.Only(t) // it loads Inngest's SDK many times
	dir := sdktest.Project(t, "4", map[string]string{
		"app.ts": `import { Inngest } from "inngest";
import { charge } from "./lib/pay";
const app = new Inngest({ id: "shop" });
export const bill = app.createFunction({ id: "bill", triggers: { event: "bill" } }, ({ step }) => charge(step));
export const order = app.createFunction({ id: "order", triggers: { event: "order" } }, async ({ step }) => {
  return "paid " + await step.invoke("pay", { function: bill, data: {} });
});
`,
		"lib/pay.ts": `export async function charge(step: any) {
  return await step.run("card", () => { effect("charge"); return 6 * 7; });
}
`,
	})
	l := newLearner(t)
	l.openFile(filepath.Join(dir, "app.ts"))
	l.sees("Which function of app.ts?")
	l.Do("2")
	l.sees("function order", "paid 42")
	l.matches(`run 1 → bill +●`)
	l.Do("home", "/", "c", "a", "r", "d", "enter")
	l.matches(`(?s)─ lib/pay.ts +imported.*2► +return await step.run`)
	l.Do("F", "1")
	l.sees("function bill", "Result: 42")
	l.Do("V")
	l.sees("line 2 of lib/pay.ts, repeated-effect")
}

func TestAMockedPlaygroundSendsNothing(t *testing.T) {
	sweep.Only(t) // it starts Node many times
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	dir := sdktest.Project(t, "4", map[string]string{"app.ts": `import { Inngest } from "inngest";
export default new Inngest({ id: "shop" }).createFunction({ id: "mail", triggers: { event: "mail" } }, ({ step }) =>
  step.run("send", () => fetch("` + server.URL + `/send", { method: "POST" }).then(() => 42)));
`})
	l := newLearner(t)
	l.env.Runner.Mocked = true
	l.openFile(filepath.Join(dir, "app.ts"))
	l.sees("Playground, with mocks", "Result: 42")
	l.Do("r")
	l.sees("Result: 42")
	l.Do("V")
	l.sees("line 3, repeated-effect")
	if n := requests.Load(); n != 0 {
		t.Errorf("the server got %d requests", n)
	}
}
