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
