package goja_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"reentry/sim"
	"reentry/sim/js"
	"reentry/tracer"
)

// A stillClock moves only when it is told to.
type stillClock struct{ now time.Time }

func (c *stillClock) Now() time.Time        { return c.now }
func (c *stillClock) Sleep(d time.Duration) { c.now = c.now.Add(d) }

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// resumable returns options that can be run again, with the clock that they read.
func resumable(interrupt, body string) (js.Options, *stillClock) {
	source := "async function workflow({ event, step }) {\n" + body + "\n}\n" + pause
	if interrupt == "channel" {
		source = strings.NewReplacer("async function", "function*", "await", "yield").Replace(source)
	}
	clock := &stillClock{epoch}
	return js.Options{Source: source, Now: clock.Now, Options: sim.Options{Interrupt: sim.Interrupt(interrupt), Memo: sim.MapMemo{}, Clock: clock}}, clock
}

const pause = "function pause(ms, value) { return new Promise((done) => setTimeout(done, ms, value)) }"

func wantWaiting(t *testing.T, opts js.Options) (until time.Time) {
	t.Helper()
	r := run(t, opts)
	waiting, ok := errors.AsType[*sim.WaitingError](r.err)
	if !ok || r.Summary.Outcome != tracer.Waiting {
		t.Fatalf("ended as %q with %v", r.Summary.Outcome, r.err)
	}
	wantLines(t, r.describe(tracer.Warning))
	return waiting.Until
}

func wantResult(t *testing.T, opts js.Options, want string) {
	t.Helper()
	var got tracer.JSON
	opts.Returned = func(result tracer.JSON) { got = result }
	wantLines(t, complete(t, opts).describe(tracer.Warning))
	if string(got) != want {
		t.Errorf("returned %s, want %s", got, want)
	}
}

func TestTheStepAPIUnderEachInterrupt(t *testing.T) {
	for _, d := range drives {
		t.Run(d.interrupt, func(t *testing.T) {
			opts, clock := resumable(d.interrupt, `
				const all = [event.data.n++];
				let tries = 0;
				all.push(await step.run({ id: "flaky", retries: 5, backoff: "1m" }, () => { if (++tries < 3) throw "no"; return tries }));
				try { await step.run({ id: "final", retries: 5 }, () => { throw new NonRetriableError("try " + ++tries) }) }
				catch (e) { if (e.name === "Interrupt") throw e; all.push(e.message) }
				await step.sleepUntil("noon", "2030-01-01T12:00:00Z");
				all.push(await step.waitForEvent("pay", { event: "paid", timeout: "1d" }));
				all.push(await step.waitForEvent("more", { event: "paid", timeout: 1 }));
				try { await step.sleep("rest", "3d") } catch (e) { if (!(e instanceof CancelledError)) throw e; all.push(e.name) }
				return [...all, await step.run("tidy", () => new Date().getUTCHours())];`)
			opts.World.Input = []byte(`{"n": 7}`)
			if until := wantWaiting(t, opts); !until.Equal(epoch.Add(12*time.Hour)) || !clock.now.Equal(epoch.Add(3*time.Minute)) {
				t.Fatalf("at %v it waits until %v", clock.now, until)
			}
			clock.Sleep(13 * time.Hour)
			wantWaiting(t, opts)
			opts.Inbox = []sim.Signal{{Name: "paid", Value: []byte("[1]"), At: clock.now}}
			clock.Sleep(time.Minute)
			wantWaiting(t, opts)
			clock.Sleep(time.Minute)
			wantWaiting(t, opts)
			opts.World.Cancelled = clock.now
			wantResult(t, opts, `[7,3,"try 1",{"name":"paid","data":[1]},null,"CancelledError",13]`)
		})
	}
}

func TestALengthIsReadAsPeopleWriteIt(t *testing.T) {
	for length, want := range map[string]time.Duration{
		`1500`: 1500 * time.Millisecond, `"250ms"`: 250 * time.Millisecond, `"1h30m"`: 90 * time.Minute,
		`" 2 Days "`: 48 * time.Hour, `"1.5 hours"`: 90 * time.Minute, `"1w 1s"`: 168*time.Hour + time.Second,
	} {
		opts, _ := resumable("park", `await step.sleep("a", `+length+`)`)
		if got := wantWaiting(t, opts).Sub(epoch); got != want {
			t.Errorf("%s is %v, want %v", length, got, want)
		}
	}
}

func TestAWrongArgumentIsNamed(t *testing.T) {
	for call, want := range map[string]string{
		`step.sleep("3d")`:                            "and not undefined",
		`step.sleep("a", "3 moons")`:                  "and not '3 moons'",
		`step.sleep("a", "3")`:                        "and not '3'",
		`step.sleep("a", "")`:                         "and not ''",
		`step.sleep("a", Infinity)`:                   "more than 200 years",
		`step.sleepUntil("a", "soon")`:                "and not 'soon'",
		`step.waitForEvent("paid")`:                   "takes an ID and options",
		`step.waitForEvent("a", { event: "paid" })`:   "timeout is milliseconds",
		`step.run({ id: "a", retries: -1 }, () => 1)`: "retries is a whole number",
		`step.run({ retries: 1 }, () => 1)`:           "takes an ID and a function",
		`effect("charge", { order: 7 })`:              "effect takes a name",
	} {
		e := run(t, js.Options{Source: inWorkflow("await " + call)}).only(t, tracer.Return)
		if e.Line != 2 || !strings.Contains(e.Text, want) {
			t.Errorf("%s: line %d: %s", call, e.Line, e.Text)
		}
	}
}

func TestAnEffectKnowsItsStepAndLine(t *testing.T) {
	r := complete(t, js.Options{Source: inWorkflow(`effect("log", 7);`, `await step.run("a", async () => { await null;`, `effect("mail") })`)})
	wantLines(t, r.describe(tracer.Effect), "0 effect :2 done 7 log", "0 effect :4 a done mail", "1 effect :2 ignored 7 log")
}

func TestARaceHasOneWinnerInEveryRun(t *testing.T) {
	const slow, quick = `step.run("slow", () => pause(9, "slow"))`, `step.run("quick", () => pause(1, "quick"))`
	for name, race := range map[string]string{
		"race":           "race([" + slow + ", " + quick + "])",
		"any":            "any([" + slow + `, step.run("bad", () => { throw 1 }), ` + quick + "])",
		"a longer chain": "race([" + slow + ", " + quick + ".then((v) => v).then(async (v) => v)])",
		"a sleep":        `race([step.sleep("limit", "1h"), ` + quick + "])",
		"a wait's chain": `race([step.waitForEvent("stop", { event: "stop", timeout: "1h" }).then(() => "stop"), ` + quick + "])",
		"a timer":        "race([" + quick + ", pause(60_000)])",
	} {
		for _, interrupt := range []string{"park", "panic"} {
			t.Run(name+"/"+interrupt, func(t *testing.T) {
				opts, clock := resumable(interrupt, fmt.Sprintf(`const won = await Promise.%s; await step.sleep("on", "1d"); return won`, race))
				wantWaiting(t, opts)
				clock.Sleep(24 * time.Hour)
				wantResult(t, opts, `"quick"`)
			})
		}
	}
}

func TestAWaitThatLostHoldsNothingUp(t *testing.T) {
	for _, interrupt := range []string{"park", "panic"} {
		opts, clock := resumable(interrupt, `
			const paid = await Promise.race([step.waitForEvent("pay", { event: "paid", timeout: "9d" }), step.sleep("limit", "1h")]);
			await pause(1);
			return step.run(paid ? "ship" : "cancel", () => Boolean(paid))`)
		wantWaiting(t, opts)
		clock.Sleep(2 * time.Hour)
		wantResult(t, opts, "false")
		opts.Inbox = []sim.Signal{{Name: "paid", At: clock.now}}
		wantResult(t, opts, "false")
	}
}

func TestOnlyStepsBehindCompetingTimersAreUnordered(t *testing.T) {
	r := complete(t, js.Options{Source: pause + inWorkflow(
		`await pause(1); await step.run("alone", () => 1);`,
		`await Promise.all([1, 2].map((n) => pause(n).then(() => step.run("branch", () => n))))`,
	), Options: sim.Options{Interrupt: "panic"}})
	for _, e := range r.events(tracer.MemoHit, tracer.MemoMiss, tracer.Warning) {
		if (e.State == "unordered") != (e.Step == "branch") {
			t.Errorf("%+v", e)
		}
	}
}
