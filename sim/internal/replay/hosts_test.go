package replay_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"reentry/sim"
	"reentry/sim/host/goja"
	"reentry/sim/host/node"
	"reentry/sim/internal/replay"
	"reentry/sim/js"
	"reentry/tracer"
)

// An op is one line of a workflow. Each host has an interpreter for them, which
// gets the workflow as its input and saves the result of each line as step "log".
type op struct {
	Do      string `json:"do"` // step, sleep, wait or race
	ID      string `json:"id"`
	Value   int    `json:"value"`  // a step's result
	Throws  string `json:"throws"` // "error" or "permanent"
	Retries int    `json:"retries"`
	Effect  bool   `json:"effect"` // the step has one, with Key
	Key     string `json:"key"`
	Hours   int    `json:"hours"`
	Cases   []op   `json:"cases"`
}

func goWorkflow(ctx *sim.Context) error {
	program, err := sim.Input[[]op](ctx)
	if err != nil {
		return err
	}
	log := []string{}
	for _, line := range program {
		contenders := []op{line}
		if line.Do == "race" {
			contenders = line.Cases
		}
		var cases []sim.Case
		var value int
		for _, o := range contenders {
			cases = append(cases, o.asCase(ctx, &value))
		}
		first, err := sim.Select(ctx, cases...)
		switch id := contenders[max(first, 0)].ID; {
		case errors.Is(err, sim.ErrCancelled):
			log = append(log, "cancelled")
		case errors.Is(err, sim.ErrTimeout):
			log = append(log, id+"=timeout")
		case err != nil:
			log = append(log, id+"!"+err.Error())
		default:
			log = append(log, fmt.Sprint(id, "=", value))
		}
	}
	for {
		if _, err := sim.Step(ctx, "log", func() ([]string, error) { return log, nil }); !errors.Is(err, sim.ErrCancelled) {
			return err
		}
	}
}

func (o op) asCase(ctx *sim.Context, value *int) sim.Case {
	switch length := time.Duration(o.Hours) * time.Hour; o.Do {
	case "sleep":
		return sim.OnSleep(o.ID, length)
	case "wait":
		return sim.OnEvent(o.ID, length, value)
	}
	return sim.OnStep(o.ID, func() (int, error) {
		if o.Effect {
			sim.Effect(ctx, o.ID, o.Key)
		}
		switch o.Throws {
		case "error":
			return 0, errors.New("no")
		case "permanent":
			return 0, sim.Permanent(errors.New("never"))
		}
		return o.Value, nil
	}, value, sim.Retry(o.Retries+1, time.Second))
}

const jsWorkflow = `
function begin(step, o) {
  if (o.do === "sleep") return step.sleep(o.id, o.hours + "h");
  if (o.do === "wait") return step.waitForEvent(o.id, { event: o.id, timeout: o.hours + "h" });
  return step.run({ id: o.id, retries: o.retries }, () => {
    if (o.effect) effect(o.id, o.key);
    if (o.throws) throw o.throws === "error" ? new Error("no") : new NonRetriableError("never");
    return o.value;
  });
}
const gave = (o, value) => o.id + "=" + (o.do === "wait" ? value?.data ?? "timeout" : value ?? 0);
const threw = (o, error) => {
  if (error.name === "Interrupt") throw error;
  return error.name === "CancelledError" ? "cancelled" : o.id + "!" + error.message;
};
async function workflow({ event, step }) {
  const log = [];
  for (const line of event.data) {
    log.push(await Promise.race((line.cases ?? [line]).map((o) => begin(step, o).then((v) => gave(o, v), (e) => threw(o, e)))));
  }
  while ((await step.run("log", () => log).catch((e) => threw({}, e))) === "cancelled");
}`

const jsGenerator = `
function* workflow({ event, step }) {
  const log = [];
  for (const o of event.data) {
    try { log.push(gave(o, yield begin(step, o))); } catch (e) { log.push(threw(o, e)); }
  }
  try { yield step.run("log", () => log); } catch { yield step.run("log", () => log); }
}`

// A host runs the interpreter as far as it goes.
type host struct {
	name  string
	races bool // it can run them
	run   func(sim.Options) error
}

func hosts() (all []host) {
	for _, interrupt := range []sim.Interrupt{sim.Park, sim.Channel, sim.Panic, sim.Guarded, sim.Goexit} {
		all = append(all, host{"go " + string(interrupt), true, func(opts sim.Options) error {
			opts.Interrupt = interrupt
			return sim.Run(goWorkflow, opts)
		}})
	}
	helpers, _, _ := strings.Cut(jsWorkflow, "async function workflow")
	for _, h := range []struct{ interrupt, source string }{{"park", jsWorkflow}, {"panic", jsWorkflow}, {"channel", helpers + jsGenerator}} {
		all = append(all, jsHost("goja", h.interrupt, h.source, goja.Run))
		if _, err := node.Path(); err == nil {
			all = append(all, jsHost("node", h.interrupt, h.source, runInNode))
		}
	}
	return all
}

func runInNode(opts js.Options) (tracer.Outcome, error) {
	return node.Run(node.Options{Options: opts, Stays: true})
}

func jsHost(runtime, interrupt, source string, run func(js.Options) (tracer.Outcome, error)) host {
	return host{runtime + " " + interrupt, interrupt == "park", func(opts sim.Options) error {
		opts.Interrupt = sim.Interrupt(interrupt)
		outcome, err := run(js.Options{Options: opts, File: "w.js", Source: source, Brief: true})
		if outcome == "" {
			return sim.ErrUnfinished
		}
		return err
	}}
}

func TestMain(m *testing.M) {
	defer node.Dismiss()
	m.Run()
}

// An act is something done to a workflow from outside, after which it runs.
type act struct {
	Advance  int    // hours
	Send     string // an event, whose value is Value
	Value    int
	Cancel   bool
	DiesAt   string // the process dies in place of saving this step's result
	Dormant  bool   // the workflow is not run, as if no process were to be had
	Failures int    // so many attempts fail from now on
}

// A storage is a workflow's memo and world, on a clock that moves only when told to.
type storage struct {
	sim.MapMemo
	diesAt string

	mu  sync.Mutex
	now time.Time
}

var errDied = errors.New("died")

func (s *storage) Save(key sim.Key, record sim.Record) error {
	if key.ID == s.diesAt && record.Until.IsZero() {
		return errDied
	}
	return s.MapMemo.Save(key, record)
}

// Settings leaves out the search for leaks, which these tests don't compare.
func (*storage) Settings() replay.Settings { return replay.Settings{Brief: true} }

func (s *storage) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.now
}

// Sleep takes no time, so that how long a host backs off does not decide a race.
func (s *storage) Sleep(time.Duration) {}

func (s *storage) advance(hours int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now = s.now.Add(time.Duration(hours) * time.Hour)
}

// A history is what happened to a workflow.
type history struct {
	Log      string // or why there is none
	Attempts string // of steps, as ID:number
	Effects  string
	Warnings string // as ID:code
}

// execute performs the acts. Each run gets a new engine, as it would in a new process.
func (h host) execute(program []op, given map[string]int, acts ...act) (got history) {
	s := &storage{MapMemo: sim.MapMemo{}, now: time.Unix(1e9, 0)}
	opts := sim.Options{Memo: s, Clock: s, Once: true, World: sim.World{Ledger: map[sim.Entry]bool{}}}
	opts.World.Input, _ = json.Marshal(append([]op{}, program...))
	opts.World.Given = func(key sim.Key) (json.RawMessage, bool) {
		value, ok := given[key.ID]
		return json.RawMessage(fmt.Sprint(value)), ok
	}
	failures := 0
	opts.Fault = func(key sim.Key) error {
		if failures == 0 || key.ID == "log" {
			return nil
		}
		failures--
		return errors.New("fault")
	}
	opts.Recorder = tracer.NewRecorder(got.note)
	var err error
	for _, a := range acts {
		s.advance(a.Advance)
		if a.Send != "" {
			opts.Inbox = append(opts.Inbox, sim.Signal{Name: a.Send, Value: []byte(fmt.Sprint(a.Value)), At: s.Now()})
		}
		if a.Cancel && opts.World.Cancelled.IsZero() {
			opts.World.Cancelled = s.Now()
		}
		s.diesAt, failures = a.DiesAt, failures+a.Failures
		for again := !a.Dormant; again; again = errors.Is(err, sim.ErrUnfinished) {
			err = h.run(opts)
		}
	}
	opts.Recorder.Close()
	return history{logOf(s.MapMemo, err), strings.TrimSpace(got.Attempts), strings.TrimSpace(got.Effects), strings.TrimSpace(got.Warnings)}
}

func (h *history) note(e tracer.Event) {
	switch {
	case e.Kind == tracer.StepRun && e.Step != "log":
		h.Attempts += fmt.Sprintf(" %s:%d", e.Step, e.Count)
	case e.Kind == tracer.Warning:
		h.Warnings += fmt.Sprintf(" %s:%s", e.Step, e.Code)
	case e.Kind == tracer.Effect:
		h.Effects += fmt.Sprintf(" %s:%s", e.Step, e.State)
	}
}

func logOf(memo sim.MapMemo, err error) string {
	if _, waiting := errors.AsType[*sim.WaitingError](err); waiting {
		return "waiting"
	}
	if err != nil {
		return err.Error()
	}
	var log []string
	record := memo[sim.Key{ID: "log"}]
	if record.Cancelled {
		record = memo[sim.Key{ID: "log", Repeat: 1}]
	}
	_ = json.Unmarshal(record.Value, &log) // a log that is missing fails the comparison
	return strings.Join(log, " ")
}
