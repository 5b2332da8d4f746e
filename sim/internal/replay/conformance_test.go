package replay_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reentry/sim/host/goja"
	"reentry/sim/host/node"
	"reentry/sim/testkit/sweep"
)

func step(id string, value int) op  { return op{Do: "step", ID: id, Value: value} }
func sleep(id string, hours int) op { return op{Do: "sleep", ID: id, Hours: hours} }
func wait(id string, hours int) op  { return op{Do: "wait", ID: id, Hours: hours} }
func race(cases ...op) op           { return op{Do: "race", Cases: cases} }

func hasRace(program []op) bool {
	return slices.ContainsFunc(program, func(o op) bool { return o.Do == "race" })
}

var run act

func TestEveryHostKeepsTheRules(t *testing.T) {
	retried := op{Do: "step", ID: "a", Value: 1, Retries: 3}
	charge := func(key string) op { return op{Do: "step", ID: "a", Effect: true, Key: key} }
	for _, test := range []struct {
		rule    string
		program []op
		given   map[string]int
		acts    []act
		want    history
	}{
		{"an ID that comes up again is a new step", []op{step("a", 1), step("b", 2), step("a", 3)}, nil,
			[]act{run, run}, history{Log: "a=1 b=2 a=3", Attempts: "a:1 b:1 a:1"}},
		{"retries count the attempts after the first", []op{{Do: "step", ID: "a", Throws: "error", Retries: 2}}, nil,
			[]act{run, run}, history{Log: "a!no", Attempts: "a:1 a:2 a:3"}},
		{"a permanent failure is not retried", []op{{Do: "step", ID: "a", Throws: "permanent", Retries: 2}}, nil,
			[]act{run}, history{Log: "a!never", Attempts: "a:1"}},
		{"attempts are kept over a crash", []op{retried}, nil,
			[]act{{Failures: 2, DiesAt: "a"}, {Failures: 9}}, history{Log: "a!fault", Attempts: "a:1 a:2 a:3 a:3 a:4"}},
		{"a given result calls no function", []op{charge(""), wait("w", 1)}, map[string]int{"a": 7, "w": 8},
			[]act{run}, history{Log: "a=7 w=8"}},

		{"an effect with no key is done again after a crash", []op{charge("")}, nil,
			[]act{{DiesAt: "a"}, run}, history{Log: "a=0", Attempts: "a:1 a:1", Effects: "a:done a:done"}},
		{"an effect with a key is not", []op{charge("k"), charge("other")}, nil,
			[]act{{DiesAt: "a"}, run}, history{Log: "a=0 a=0", Attempts: "a:1 a:1 a:1", Effects: "a:done a:ignored a:done"}},

		{"a sleep counts from when it was reached", []op{sleep("s", 3), sleep("s", 3)}, nil,
			[]act{run, {Advance: 5}, {Advance: 2}}, history{Log: "waiting"}},
		{"a sleep ends on the hour", []op{sleep("s", 3)}, nil, []act{run, {Advance: 2}, {Advance: 1}}, history{Log: "s=0"}},
		{"each event ends one wait, however early or late", []op{wait("w", 1), wait("w", 1), wait("w", 1)}, nil,
			[]act{{Send: "w", Value: 1}, {Advance: 2, Send: "w", Value: 2}}, history{Log: "w=1 w=timeout w=2"}},

		{"a race keeps its winner", []op{race(wait("w", 9), sleep("s", 1)), sleep("end", 5)}, nil,
			[]act{run, {Advance: 2}, {Send: "w", Value: 1}, {Advance: 9}}, history{Log: "s=0 end=0"}},
		{"also when the clock stands still", []op{race(wait("v", 9), wait("w", 9)), sleep("end", 1)}, nil,
			[]act{run, {Send: "w", Value: 1}, {Send: "v", Value: 2}, {Advance: 1}}, history{Log: "w=1 end=0"}},
		{"a step beats a wait that ends later", []op{race(wait("w", 9), step("a", 1)), sleep("end", 1)}, nil,
			[]act{run, {Send: "w", Value: 2}, {Advance: 1}}, history{Log: "a=1 end=0", Attempts: "a:1"}},
		{"a race depends on when each ended, not on when that was noticed", []op{race(sleep("s", 5), wait("w", 9))}, nil,
			[]act{run, {Advance: 1, Send: "w", Value: 1, Dormant: true}, {Advance: 6}}, history{Log: "w=1"}},
		{"a wait that lost takes no event from the next", []op{race(wait("w", 9), sleep("s", 1)), race(wait("w", 9), sleep("s", 1))}, nil,
			[]act{run, {Advance: 1}, {Send: "w", Value: 4}}, history{Log: "s=0 w=4"}},

		{"a cancellation ends the open wait, and lets cleanup run", []op{wait("w", 9), step("a", 1), sleep("s", 1)}, nil,
			[]act{run, {Cancel: true}, run, {Advance: 1}}, history{Log: "cancelled a=1 s=0", Attempts: "a:1"}},
		{"with no wait open it ends the next step", []op{step("a", 1), step("b", 2), step("c", 3)}, nil,
			[]act{{DiesAt: "b"}, {Cancel: true}}, history{Log: "a=1 cancelled c=3", Attempts: "a:1 b:1 c:1"}},
		{"it does not undo a wait that had ended", []op{sleep("s", 1), step("a", 1)}, nil,
			[]act{run, {Advance: 2, Cancel: true}}, history{Log: "s=0 cancelled"}},
		{"it ends a race", []op{race(wait("w", 9), sleep("s", 5)), step("a", 1)}, nil,
			[]act{run, {Cancel: true}, {Advance: 9}}, history{Log: "cancelled a=1", Attempts: "a:1"}},
	} {
		for _, h := range hosts() {
			if !h.races && hasRace(test.program) {
				continue
			}
			if got := h.execute(test.program, test.given, test.acts...); got != test.want {
				t.Errorf("%s, on %s:\n got %+v\nwant %+v", test.rule, h.name, got, test.want)
			}
		}
	}
}

func TestTheHostsAgree(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": sweep.ForRelease(sweep.Of("4", "12"), "200")} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value)
		}
	}
	hours := rapid.IntRange(1, 4)
	rapid.Check(t, func(t *rapid.T) {
		var program []op
		events := []string{"w"}
		for line := range rapid.IntRange(0, 5).Draw(t, "lines") {
			raced := fmt.Sprint("raced ", line) // in JavaScript a wait that has lost is still open, and shares its events
			program = append(program, rapid.SampledFrom([]op{
				{Do: "step", ID: rapid.SampledFrom([]string{"a", "b", "a:1", "步\n"}).Draw(t, "id"), Value: line,
					Retries: rapid.IntRange(0, 2).Draw(t, "retries"), Throws: rapid.SampledFrom([]string{"", "", "error", "permanent"}).Draw(t, "throws")},
				{Do: "step", ID: "a", Effect: true, Key: rapid.SampledFrom([]string{"", "k"}).Draw(t, "key")},
				sleep("s", hours.Draw(t, "sleep")), wait("w", hours.Draw(t, "timeout")),
				race(wait(raced, hours.Draw(t, "timeout")), sleep("r", hours.Draw(t, "sleep"))),
			}).Draw(t, "op"))
			events = append(events, raced)
		}
		acts := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) act {
			return rapid.SampledFrom([]act{
				{Advance: hours.Draw(t, "advance"), Dormant: rapid.Bool().Draw(t, "dormant")},
				{Send: rapid.SampledFrom(events).Draw(t, "event"), Value: hours.Draw(t, "value")},
				{Cancel: true}, {DiesAt: "a"}, {Failures: 1},
			}).Draw(t, "act")
		}), 0, 6).Draw(t, "acts")
		acts = append(acts, slices.Repeat([]act{{Advance: 4}}, len(program)+1)...)

		var want history
		for i, h := range hosts() {
			if !h.races && hasRace(program) {
				continue
			}
			got := h.execute(program, nil, acts...)
			if i == 0 {
				want = got
			}
			if got != want || got.Log == "waiting" {
				t.Fatalf("%s gave %+v, and %s %+v", h.name, got, hosts()[0].name, want)
			}
		}
	})
}

// statements are what TestTheJavaScriptHostsAgree builds workflows from. A and B stand for calls of step.
var statements = []string{
	"await A",
	"await Promise.all([A, B])",
	"await Promise.allSettled([A, B])",
	"await Promise.race([A, B])",
	"await Promise.any([A, B])",
	"await Promise.race([(async () => { await A; return 1 })(), B])",
	"{ const first = A; await B; await first }",
	"try { await A } catch {}",
	"try { await A } finally { await B }",
	"A",
	"A.then(() => {})",
	"Promise.all([A, B])",
	"[1, 2].forEach(async () => { await A })",
}

var calls = []string{`step.run("ID", () => 1)`, `step.run("ID", () => new Set())`, `step.run("ID", () => { throw new Error("no") })`, `step.sleep("ID", "1h")`}

func TestTheJavaScriptHostsAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range sweep.ForRelease(sweep.Of(12, 120), 1000) {
		source := "async function workflow(step) {\n"
		for line := range 1 + random.IntN(4) {
			call := func(name string) string {
				return strings.Replace(calls[random.IntN(len(calls))], "ID", fmt.Sprint(name, line), 1)
			}
			source += strings.NewReplacer("A", call("a"), "B", call("b")).Replace(statements[random.IntN(len(statements))]) + ";\n"
		}
		source += "}"
		agreedHistory(t, []string{"park", "park", "panic", "none"}[random.IntN(4)], source)
	}
}

func TestAnInterruptIsSwallowedOnlyIfNoPromiseStillHoldsIt(t *testing.T) {
	const branch = `const branch = (async () => { await step.run("a", () => 1) })(); try { await step.run("b", () => 2) } catch {}`
	for rest, want := range map[string]string{
		``:                              "",
		`await step.run("c", () => 3)`:  "",
		`try { await branch } catch {}`: "b:swallowed",
		`try { await branch } catch {} await step.run("c", () => 3)`:                       "b:swallowed",
		`await new Promise((resolve) => setTimeout(resolve)); await branch.catch(Boolean)`: "b:swallowed",
	} {
		if got := agreedHistory(t, "panic", "async function workflow(step) {\n"+branch+"\n"+rest+"\n}"); got.Warnings != want {
			t.Errorf("with %q, the warnings are %q, want %q", rest, got.Warnings, want)
		}
	}
}

// agreedHistory runs a workflow on goja and in Node, and fails the test if they differ.
func agreedHistory(t *testing.T, interrupt, source string) history {
	t.Helper()
	if _, err := node.Path(); err != nil {
		t.Skip(err)
	}
	acts := slices.Repeat([]act{{Advance: 1}}, 3)
	want := jsHost("goja", interrupt, source, goja.Run).execute(nil, nil, acts...)
	got := jsHost("node", interrupt, source, runInNode).execute(nil, nil, acts...)
	// The language gives the error of Promise.any no message. V8 adds one.
	got.Log = strings.Replace(got.Log, "All promises were rejected", "AggregateError", 1)
	if got != want {
		t.Errorf("under %s:\n%s\ngoja gave %+v\nNode gave %+v", interrupt, source, want, got)
	}
	return got
}
