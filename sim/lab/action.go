package lab

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"reentry/sim"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// An Action is one thing done to a workflow, which then runs as far as it can. The zero Action only runs
// it.
type Action struct {
	text string

	crash    crashPoint
	step     string // to crash at, or to fail
	failures int    // how many attempts fail; negative for all
	advance  time.Duration
	pass     time.Duration
	cancel   bool
	event    string
	payload  json.RawMessage
	deadline time.Duration
	deploy   *Program
	order    []string
	also     []Action // done with it, before the workflow runs
}

type crashPoint string

const (
	beforeStep crashPoint = "before"  // the step was requested, and has not run
	beforeSave crashPoint = "between" // it has had its effect, and is not saved
	afterSave  crashPoint = "after"
)

// ActionSyntax lists what [ParseAction] reads.
const ActionSyntax = "run, crash before|between|after STEP, fail STEP [TIMES], advance DURATION, pass DURATION, " +
	"send NAME [JSON], order STEP…, cancel or deadline DURATION"

// Deploy replaces the workflow's code, and keeps its memo.
func Deploy(p Program) Action { return Action{text: "deploy " + p.File, deploy: &p} }

// String returns the action as it was written.
func (a Action) String() string { return cmp.Or(a.text, "run") }

// isExternal reports whether the action only sends events, moves the clock or cancels. These don't wake a
// workflow that has failed.
func (a Action) isExternal() bool {
	return !slices.ContainsFunc(a.Parts(), func(a Action) bool { return a.event == "" && a.advance == 0 && a.pass == 0 && !a.cancel })
}

// And returns an action that does both, and only then runs the workflow.
func (a Action) And(other Action) Action {
	a.also = slices.Concat(a.also, other.Parts())
	a.pass, a.deadline = cmp.Or(a.pass, other.pass), cmp.Or(a.deadline, other.deadline)
	return a
}

// Parts undoes [Action.And].
func (a Action) Parts() []Action {
	also := a.also
	a.also = nil
	return append([]Action{a}, also...)
}

// ParseAction reads one of [ActionSyntax].
//
// A STEP or NAME may be quoted as in Go, and a STEP may be ID#N for the Nth with
// that ID. A DURATION is as in Go, and may begin with days: "3d", "1d12h". An
// event with no JSON has the value true.
func ParseAction(text string) (Action, error) {
	a := Action{text: strings.TrimSpace(text)}
	verb, rest := cutWord(a.text)
	var err error
	switch strings.ToLower(verb) {
	case "run", "cancel":
		if a.cancel = strings.EqualFold(verb, "cancel"); rest != "" {
			err = errors.New("nothing follows " + verb)
		}
	case "crash":
		err = a.parseCrash(rest)
	case "fail":
		err = a.parseFail(rest)
	case "advance":
		a.advance, err = parseDuration(rest)
	case "pass":
		a.pass, err = parseDuration(rest)
	case "deadline":
		a.deadline, err = parseDuration(rest)
	case "order":
		for step := ""; rest != ""; a.order = append(a.order, step) {
			step, rest = cutWord(rest)
		}
		if len(a.order) == 0 {
			err = errors.New("want order STEP…, with the steps as they are to finish")
		}
	case "send":
		err = a.parseSend(rest)
	default:
		err = errors.New("want " + ActionSyntax)
	}
	if err != nil {
		return Action{}, fmt.Errorf("action %q: %w", a.text, err)
	}
	return a, nil
}

func (a *Action) parseCrash(text string) error {
	point, rest := cutWord(text)
	step, extra := cutWord(rest)
	a.crash, a.step = crashPoint(strings.ToLower(point)), step
	if rest == "" || extra != "" || !slices.Contains([]crashPoint{beforeStep, beforeSave, afterSave}, a.crash) {
		return errors.New("want crash before|between|after STEP, with quotes around a step that has spaces")
	}
	return nil
}

func (a *Action) parseFail(text string) error {
	step, times := cutWord(text)
	a.step, a.failures = step, -1
	var err error
	if times != "" {
		a.failures, err = strconv.Atoi(times)
	}
	if text == "" || err != nil || times != "" && a.failures < 1 {
		return errors.New("want fail STEP [TIMES], with quotes around a step that has spaces and TIMES from 1")
	}
	return nil
}

func (a *Action) parseSend(text string) error {
	event, payload := cutWord(text)
	a.event, a.payload = event, json.RawMessage(cmp.Or(payload, "true"))
	if event == "" {
		return errors.New("an event needs a name")
	}
	if !json.Valid(a.payload) {
		return errors.New("the event's value is not JSON: a string needs double quotes")
	}
	return nil
}

// Word returns a step's ID or an event's name as one word of an action.
func Word(s string) string {
	if quoted := strconv.Quote(s); s == "" || quoted != `"`+s+`"` || strings.ContainsAny(s, " '`") {
		return quoted
	}
	return s
}

// cutWord splits off the first word, which may be quoted.
func cutWord(text string) (word, rest string) {
	if quoted, err := strconv.QuotedPrefix(text); err == nil {
		word, _ = strconv.Unquote(quoted)
		return word, strings.TrimSpace(text[len(quoted):])
	}
	if space := strings.IndexFunc(text, unicode.IsSpace); space >= 0 {
		return text[:space], strings.TrimSpace(text[space:])
	}
	return text, ""
}

func parseDuration(text string) (time.Duration, error) {
	days, rest, hasDays := strings.Cut(strings.ToLower(text), "d")
	if !hasDays {
		days, rest = "0", days
	}
	hours, daysErr := time.ParseDuration(days + "h")
	d, restErr := time.ParseDuration("0s" + rest)
	if daysErr != nil || restErr != nil || strings.ContainsAny(days, "-hms") || hours > (math.MaxInt64-d)/24 || hours+d == 0 {
		return 0, errors.New("want a duration above zero, such as 300ms, 2h or 3d")
	}
	return 24*hours + d, nil
}

// Sends returns the name and value of the event that the action sends. The name is empty if there is none.
func (a Action) Sends() (event string, value json.RawMessage) { return a.event, a.payload }

// Fails reports whether the action makes a step fail.
func (a Action) Fails() bool { return a.failures != 0 }

// Deploys reports whether the action replaces the workflow's code.
func (a Action) Deploys() bool { return a.deploy != nil }

// A trap is a crash, a failure or a given result that is waiting for its step to be reached.
type trap struct {
	what    string     // its name in a warning
	crash   crashPoint // empty unless it is a crash
	fault   wire.Fault // Step is set for every kind of trap
	given   bool
	reached bool // the workflow has reached the step
	fired   bool // it is removed when the action ends
}

// traps stay armed from one action to the next, in the order that they were set.
type traps []*trap

func trapsFor(spec Spec) (t traps) {
	for _, step := range slices.Sorted(maps.Keys(spec.Results)) {
		t = append(t, &trap{what: "The given result", fault: wire.Fault{Step: step}, given: true})
	}
	return t
}

func (t *traps) arm(a Action) {
	if a.crash != "" || a.failures != 0 {
		*t = append(*t, &trap{what: fmt.Sprintf("The action %q", a), crash: a.crash, fault: wire.Fault{Step: a.step, Left: a.failures}})
	}
}

func (t *trap) isFor(key sim.Key) bool { return slices.Contains(wire.Names(key), t.fault.Step) }

func (t traps) faults() (faults []*wire.Fault) {
	for _, trap := range t {
		if trap.fault.Left != 0 {
			faults = append(faults, &trap.fault)
		}
	}
	return faults
}

func (t traps) crashSteps() (steps []string) {
	for _, trap := range t {
		if trap.crash != "" {
			steps = append(steps, trap.fault.Step)
		}
	}
	return steps
}

// note updates each trap with an event from the child.
func (t traps) note(e tracer.Event) {
	if e.Kind == tracer.Request { // a mocked call can be made to fail too, by its name
		e = tracer.Event{Kind: tracer.StepRun, Step: e.Text}
	}
	if e.Kind == tracer.StepRun {
		wire.Fails(t.faults(), keyOf(e))
	}
	for _, trap := range t {
		switch {
		case e.Kind == tracer.MemoMiss, e.Kind == tracer.StepRun, e.Kind == tracer.MemoHit && trap.given:
			trap.reached = trap.reached || trap.isFor(keyOf(e))
		case e.Kind == tracer.MemoSave && trap.crash == "" && trap.isFor(keyOf(e)):
			trap.fired = true
		}
	}
}

// crashes reports whether the process is to be killed here. A crash happens once.
func (t traps) crashes(point crashPoint, key sim.Key) bool {
	for _, trap := range t {
		if trap.crash == point && !trap.fired && trap.isFor(key) {
			trap.fired, trap.reached = true, true
			return true
		}
	}
	return false
}

func keyOf(e tracer.Event) sim.Key { return sim.Key{ID: e.Step, Repeat: e.Repeat} }
