package script_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reentry/sim/lab"
	"reentry/sim/mock"
	"reentry/sim/testkit/sdktest"
	"reentry/sim/testkit/sweep"
	"reentry/sim/testkit/testbin"
	"reentry/tracer"
)

// An app is a project with Inngest's SDK and Zod, whose sessions share their processes.
type app struct {
	*testing.T
	lab  lab.Lab
	spec lab.Spec
}

func newApp(t *testing.T, version, source string) app {
	dir := sdktest.Project(t, version, map[string]string{"app.ts": source})
	if err := os.Symlink(filepath.Join(sdktest.Dir(), "node_modules/zod"), filepath.Join(dir, "node_modules/zod")); err != nil {
		t.Fatal(err)
	}
	pool := lab.NewPool()
	t.Cleanup(pool.Close)
	program := lab.Program{File: "app.ts", Path: filepath.Join(dir, "app.ts"), Source: source}
	return app{t, lab.Lab{Self: testbin.Host.Path(t)}, lab.Spec{Program: program, Dir: dir, Simulation: &lab.Simulation{Pool: pool}}}
}

func guarded(t *testing.T) app {
	source, err := os.ReadFile("testdata/guarded.ts")
	if err != nil {
		t.Fatal(err)
	}
	return newApp(t, "4", string(source))
}

func action(t *testing.T, text string) lab.Action {
	a, err := lab.ParseAction(text)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func (a app) worlds(function, input string) []mock.World {
	a.Helper()
	if a.spec.Function = function; input != "" {
		a.spec.Input = json.RawMessage(input)
	}
	_, worlds, err := a.lab.FindMocks(a.Context(), a.spec)
	if err != nil {
		a.Fatal(err)
	}
	return worlds
}

// saved returns the steps that succeed in any of the worlds, and how the first world ends.
func (a app) saved(function string, worlds []mock.World, actions ...lab.Action) (steps []string, first tracer.Summary) {
	a.Helper()
	for i, world := range worlds {
		a.spec.Function, a.spec.Simulation = function, &lab.Simulation{Pool: a.spec.Simulation.Pool, Mocks: world}
		trace, err := a.lab.Run(a.Context(), a.spec, actions...)
		if err != nil {
			a.Fatal(err)
		}
		if i == 0 {
			first = trace.Summary
		}
		for _, e := range trace.All() {
			if e.Kind == tracer.Warning && e.Code == tracer.CodeBadDuration {
				a.Errorf("%s: %s", function, e.Text)
			}
			if e.Kind == tracer.MemoSave && e.State != tracer.StateError {
				steps = append(steps, e.Step)
			}
		}
	}
	slices.Sort(steps)
	return slices.Compact(steps), first
}

func TestTheSearchReachesEveryStep(t *testing.T) {
	t.Parallel()
	a := guarded(t)
	for _, c := range sweep.OneIn(10, []struct{ function, want string }{
		{"literals", "large team, load, missing, other, overdue, trial"},
		{"indirect", "receipt, sms"},
		{"lists", "empty, page, sale"},
		{"dates", "check, later, remind, rest"},
		{"schema", "admin, guest"},
		{"model", "ask, hide"},
		{"sealed", "decrypt, use"},
		{"polls", "finish, poll, wait"},
		{"statuses", "gone, look, there"},
	}) {
		worlds := a.worlds(c.function, "")
		steps, first := a.saved(c.function, worlds, action(t, "pass 2h"))
		steps = slices.DeleteFunc(steps, func(step string) bool { return step == "mail" || step == "now" })                   // these share a place with another
		if got := strings.Join(steps, ", "); got != c.want || first.Outcome == tracer.Completed == (c.function == "sealed") { // no step is bypassed in the first world
			t.Errorf("%s reached %s, and first %s %s, want %s\n%s", c.function, got, first.Outcome, first.Cause, c.want, mock.Worlds{"": worlds}.Encode())
		}
	}
}

func TestAnAwaitedEventPassesItsCondition(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	a := guarded(t)
	if steps, _ := a.saved("waits", a.worlds("waits", ""), lab.Action{}, action(t, "send answered true")); !slices.Contains(steps, "approved") {
		t.Errorf("it reached %q", steps)
	}
}

func TestTheSearchIsRepeatableAndKeepsTheGivenInput(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	a := guarded(t)
	first, again := mock.Worlds{"": a.worlds("literals", "")}, mock.Worlds{"": a.worlds("literals", "")}
	if string(first.Encode()) != string(again.Encode()) {
		t.Errorf("first %s then %s", first.Encode(), again.Encode())
	}
	for _, world := range a.worlds("indirect", `{"channel": "mail", "extra": [1]}`) {
		var input struct {
			Channel string
			Extra   []int
			Order   struct{ Status string }
		}
		if err := json.Unmarshal(world.Input, &input); err != nil || input.Channel != "mail" || len(input.Extra) != 1 || input.Order.Status != "paid" {
			t.Errorf("the input is %s", world.Input)
		}
	}
}

func TestARealVariableIsKeptAndNotSaved(t *testing.T) {
	sweep.Only(t)
	const token = "real0token0of0this0machine"
	t.Setenv("HOOK_TOKEN", token)
	a := newApp(t, "3", `import { Inngest } from "inngest";
export default new Inngest({ id: "app" }).createFunction({ id: "f" }, { event: "e" }, ({ event, step }) => step.run("post", async () => {
	if (event.data.token === process.env.HOOK_TOKEN) console.log("it is signed");
	await fetch("https://chat.example.com/hooks/" + process.env.HOOK_TOKEN, { method: "POST" });
	return [process.env.HOOK_TOKEN.length, process.env.MISSING_URL, process.env.REGION ?? "default", process.env.DRY_RUN ?? null];
}));`)
	worlds := a.worlds("", "")
	if _, first := a.saved("", worlds); first.Result != `[26,"https://mock.invalid","default",null]` {
		t.Errorf("it returned %s %s", first.Result, first.Cause)
	}
	if saved := (mock.Worlds{"f": worlds}).Encode(); strings.Contains(string(saved), token) {
		t.Errorf("the mocks have the token: %s", saved)
	}
}

func TestWhatOnlyAFrameworkCanLoadIsNoObstacle(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	a := newApp(t, "4", `import "server-only";
import "./mail.css";
import logo from "./logo.png";
import { revalidateTag } from "next/cache";
import { cache } from "react";
import sharp from "sharp";
import { Inngest } from "inngest";
export default new Inngest({ id: "app" }).createFunction({ id: "f", triggers: [{ event: "e" }] }, async ({ step }) => [
	await step.run("resize", async () => (await sharp(logo).resize(10).metadata()).width > 0),
	await step.run("revalidate", () => revalidateTag("users")),
	cache(() => 2)(),
]);`)
	for name, text := range map[string]string{"mail.css": "p {}", "logo.png": "\x89PNG", "node_modules/react/index.js": `exports.version = "18";`} {
		path := filepath.Join(a.spec.Dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if _, first := a.saved("", a.worlds("", "")); first.Result != `[true,null,2]` {
		t.Errorf("it returned %s %s", first.Result, first.Cause)
	}
}

// program returns an app with one function, whose body is given.
func program(t *testing.T, top, body string) app {
	return newApp(t, "4", `import { Inngest } from "inngest";
`+top+`
export default new Inngest({ id: "app" }).createFunction({ id: "f", triggers: [{ event: "e" }] }, async ({ event, step }) => {
`+body+`
});`)
}

func TestProbesKeepTheMeaningOfAProgram(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	for _, c := range []struct{ name, top, isTrue string }{
		{"spread call", `const parse = (text) => [text];`, `[...parse("a")].length`},
		{"super", `class Names extends Set { has(name) { return super.has(name.trim()); } }`, `new Names(["a"]).has(" a")`},
		{"dynamic import", ``, `(await import("node:path")).parse("a.txt").ext`},
		{"mocked client", `import OpenAI from "openai";`, `await new OpenAI().responses.parse({ input: "a" })`},
		{"loose equality", `const isOK = (status) => status == 200;`, `isOK("200")`},
		{"lazy case", `function f(user) { switch (true) { case !user: return 1; case user.isAdmin: return 0; } }`, `f(null)`},
		{"text", "const texts = [`(a != 1) ${`b.has(${1})`}`, '(a != 1)', /a.has(b)/.source];", `texts.join().length < 36`},
		{"long start", `let sum = 0; for (let i = 0; i < 300000; i++) { sum += i; }`, `sum`},
		{"invalid probe", `function f(text) { return / [.has(]/.test(text); }`, `f(" h")`}, // it is taken for a division
	} {
		t.Run(c.name, func(t *testing.T) {
			a := program(t, c.top, `if (!(`+c.isTrue+`)) return;
if (event.data.plan === "team") await step.run("team", () => 1);`)
			if steps, first := a.saved("", a.worlds("", "")); !slices.Contains(steps, "team") {
				t.Errorf("it reached %q, and %s %s", steps, first.Outcome, first.Cause)
			}
		})
	}
}

func TestAnEndlessSearchDoesNotAffectTheNext(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	a := program(t, `if (Math.random() > 2) throw new Error("never");`, `if (event.data.plan === "team") await step.run("team", () => 1);
let turns = 0;
while (turns >= 0) turns++;`)
	for range 2 {
		if worlds := a.worlds("", ""); !strings.Contains(string(worlds[0].Input), "team") {
			t.Errorf("the input is %s", worlds[0].Input)
		}
	}
}

func TestAWorldsVariableEndsWithItsJob(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	a := program(t, "", `return process.env.MOCK_TEST_MODE ?? "unset";`)
	for i, want := range []string{"set", "unset", "unset"} {
		var world mock.World
		if i == 0 {
			world.Env = map[string]string{"MOCK_TEST_MODE": "set"}
		}
		if _, first := a.saved("", []mock.World{world}); string(first.Result) != `"`+want+`"` {
			t.Errorf("job %d returned %s %s, want %s", i, first.Result, first.Cause, want)
		}
	}
}

func TestAMockResponseIsLikeARealOne(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	a := program(t, "", `const url = "https://api.example.com/a";
const [put, head] = [await fetch(url, { method: "PUT" }), await fetch(url, { method: "HEAD" })];
const aborted = await fetch(new Request(url, { signal: AbortSignal.abort() })).catch((error) => error.name);
return [put.status, await put.text(), await head.text(), aborted];`)
	a.spec.Simulation.Mocks.Answers = map[string]json.RawMessage{"PUT https://api.example.com/a": json.RawMessage(`{"$status": 204}`)}
	trace, err := a.lab.Run(t.Context(), a.spec)
	if err != nil {
		t.Fatal(err)
	}
	if got := trace.Summary; got.Result != `[204,"","","AbortError"]` {
		t.Errorf("it returned %s %s", got.Result, got.Cause)
	}
	hasEffect := false
	for _, e := range trace.All() {
		hasEffect = hasEffect || e.Kind == tracer.Effect
	}
	if !hasEffect {
		t.Error("the PUT succeeded, but is no effect")
	}
}

func TestAKeyThatBeginsWithADateEqualsItself(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	a := program(t, `import { PrismaClient } from "@prisma/client";`, `const db = new PrismaClient(), key = "2026-01-01:digest";
await db.sent.create({ data: { key } });
return (await db.sent.findMany({ where: { key } })).length;`)
	if _, first := a.saved("", []mock.World{{}}); first.Result != "1" {
		t.Errorf("it found %s rows %s", first.Result, first.Cause)
	}
}

func TestAVariableThatOnlyBeginsLikeASettingGetsAValue(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	a := program(t, "", `return [process.env.LOGIN_URL, process.env.NODEMAILER_USER, process.env.LOG_LEVEL];`)
	if _, first := a.saved("", a.worlds("", "")); first.Result != `["https://mock.invalid","mock",null]` {
		t.Errorf("it returned %s %s", first.Result, first.Cause)
	}
}

func TestAVariableMatchesThePatternInItsSchema(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	a := program(t, `import { z } from "zod";
const env = z.object({
  SMS_FROM: z.string().regex(/^\+\d{10,15}$/),
}).parse(process.env);`, `return env.SMS_FROM;`)
	if _, first := a.saved("", a.worlds("", "")); first.Result != `"+15555550100"` {
		t.Errorf("it returned %s %s", first.Result, first.Cause)
	}
}

func TestANewRowIsTheLatest(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	for name, c := range map[string]struct{ top, insert, latest string }{
		"supabase": {`import { createClient } from "@supabase/supabase-js"; const db = createClient("https://a.invalid", "key");`,
			`db.from("fees").insert({ cents: 1 })`, `(await db.from("fees").select().order("at", { ascending: false }).limit(1)).data[0]`},
		"prisma": {`import { PrismaClient } from "@prisma/client"; const db = new PrismaClient();`,
			`db.fee.create({ data: { cents: 1 } })`, `await db.fee.findFirst({ orderBy: { at: "desc" } })`},
		"pg": {`import { Pool } from "pg"; const db = new Pool();`,
			`db.query("insert into fees (cents) values (1)")`, `(await db.query("select at from fees order by at desc limit 1")).rows[0]`},
		"mongodb": {`import { MongoClient } from "mongodb"; const db = new MongoClient("").db().collection("fees");`,
			`db.insertOne({ cents: 1 })`, `(await db.find({}).sort({ at: -1 }).toArray())[0]`},
		"drizzle": {`import { desc } from "drizzle-orm"; import { drizzle } from "drizzle-orm/node-postgres"; import { pgTable, timestamp } from "drizzle-orm/pg-core";
const db = drizzle(""), fees = pgTable("fees", { at: timestamp() });`,
			`db.insert(fees).values({ cents: 1 })`, `(await db.select().from(fees).orderBy(desc(fees.at)))[0]`},
	} {
		t.Run(name, func(t *testing.T) {
			a := program(t, c.top, `const isOld = async () => Date.now() - new Date((`+c.latest+`).at).getTime() > 86400000;
if (await step.run("before", isOld)) return step.run("after", async () => { await `+c.insert+`; return isOld(); });`)
			if _, first := a.saved("", a.worlds("", "")); first.Result != "false" {
				t.Errorf("it returned %s %s", first.Result, first.Cause)
			}
		})
	}
}
