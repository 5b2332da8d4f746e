package verify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"reentry/tracer"
)

// Summary returns a report's last line: what was found, what was tested and what was not.
func (r Report) Summary() string { return r.verdict() + " " + r.Coverage.String() }

// Brief is [Report.Summary] without the schedules.
func (r Report) Brief() string { return r.Coverage.reach() + ". " + r.verdict() }

func (r Report) verdict() string {
	var parts []string
	c := r.Coverage
	if len(r.Findings) > 0 {
		parts = append(parts, counted(len(r.Findings), "finding")+".")
		c.missed = nil // as a rule the bug that was found is the reason
	}
	if gaps := c.gaps(); len(gaps) > 0 {
		parts = append(append(parts, "Incomplete."), gaps...)
	} else if len(r.Findings) == 0 {
		parts = append(parts, "No findings.")
	}
	return strings.Join(parts, " ")
}

// gaps explains each thing that was not tested, and what to try.
func (c Coverage) gaps() (gaps []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			gaps = append(gaps, fmt.Sprintf(format, args...))
		}
	}
	schedules := func(n int) string { return counted(n, "schedule") }
	add(c.halted, "The search stopped early because a replay hangs. Fix that, then verify again.")
	add(c.interrupted, "The search was interrupted.")
	if gaps != nil {
		return gaps
	}
	failed, unreached := "The workflow %s. Give it what it needs with --input, --result or --send.", "Some steps were never reached: use --input, --result or --send to lead the workflow to them."
	if slices.Contains(c.Blocked, mockValues) {
		failed = "The workflow %s. If a mock value is the cause, save them with --save-mocks FILE, edit it, and pass --mocks FILE."
		unreached = "Some steps were never reached: save the mock values with --save-mocks FILE, edit it, and pass --mocks FILE."
	}
	add(c.Ending != "", failed, c.Ending)
	add(c.Ending == "" && len(c.Unreached) > 0, unreached)
	add(c.outlineError != nil, "The source could not be searched for steps (%v).", c.outlineError)
	add(c.left > 0, "The budget ran out with %s left to try: raise --budget.", schedules(c.left))
	add(c.stopped > 0, "A limit or an unsupported call stopped %s: try a higher limit, such as --timeout.", schedules(c.stopped))
	add(c.Ending == "" && c.stillWaiting > 0, "After %d sleeps and events, the workflow was still waiting in %s: end its loop with --result.",
		maxMoves, schedules(c.stillWaiting))
	add(c.failed > 0, "%s could not be run (%v).", schedules(c.failed), c.firstError)
	if len(c.missed) > 0 && len(c.accepted) == 0 {
		add(true, "Step %q was reached once but not again, so it was not tested with faults. Use --result to set the result of the step that leads to it, "+
			"or reset any outside state that earlier schedules changed.", shorten(slices.Min(c.missed)))
	}
	for _, f := range c.unconfirmed {
		add(true, "One schedule found %s on line %s, but it could not be reproduced: try another --seed.", f.Code, Place{f.File, f.Line})
	}
	return gaps
}

// kinds are what the summary calls the faults.
var kinds = map[Fault]string{
	KillBefore: "kill", KillBetween: "kill", KillAfter: "kill", FailOnce: "failure", FailAlways: "failure",
	EventEarly: "event timing", EventLate: "event timing", EventNever: "event timing",
	Reordered: "order", Deployed: "deploy", Replayed: "replay", MovedClock: "clock move", Combined: "combination",
}

func (c Coverage) reach() string {
	reached := fmt.Sprintf("Reached %d of %s", c.Steps-len(c.Unreached), counted(c.Steps, "step"))
	if len(c.Unreached) > 0 {
		reached += fmt.Sprintf(" (not reached: %s)", listLines(c.Unreached))
	}
	return reached
}

// String says how many steps were reached, and which schedules were tried.
func (c Coverage) String() string {
	reached := c.reach()
	if c.Tried == 0 {
		return reached + ", and tried no schedule."
	}
	var covered []string
	tried := 0
	for i, fault := range Faults { // those of one kind are together
		if tried += c.ByFault[fault]; tried > 0 && (i+1 == len(Faults) || kinds[Faults[i+1]] != kinds[fault]) {
			covered, tried = append(covered, counted(tried, kinds[fault])), 0
		}
	}
	untried := "other inputs, other combinations"
	if c.ByFault[Deployed] == 0 {
		untried += ", deploys"
	}
	return fmt.Sprintf("%s. Tried %s: %s. Not tried: %s.", reached, counted(c.Tried, "schedule"), strings.Join(covered, ", "), untried)
}

var blockedNotes = map[tracer.State]string{
	mockValues.Kind:        "Mock values stood in for the outside world. %s shows them.",
	tracer.StateRequest:    "Mocks answered these calls: %s.",
	tracer.StateConnection: "Blocked these connections: %s. Give their steps results with --result STEP=JSON, or use --allow-local or --allow-network.",
	tracer.StateProgram:    "Blocked these programs from starting: %s. Give their steps results with --result STEP=JSON, or use --allow-local.",
	tracer.StateWrite:      "Blocked changes to these files, and made them in a scratch folder instead: %s.",
}

// Notes returns advice that is not a finding, given the search's [Options.Events].
func (c Coverage) Notes(given map[string][]json.RawMessage) (notes []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	for _, blocked := range groupBy(c.Blocked, func(b Blocked) tracer.State { return b.Kind }) {
		var targets []string
		for _, b := range blocked {
			targets = append(targets, b.Target)
		}
		const most = 8
		if slices.Sort(targets); len(targets) > most {
			targets = append(targets[:most], "and more")
		}
		add(!slices.Contains(c.Blocked, mockValues) || blocked[0].Kind != tracer.StateRequest, blockedNotes[blocked[0].Kind], strings.Join(targets, ", "))
	}
	notes = append(notes, c.advice...)
	slices.Sort(notes)
	add(c.costly != nil, "A replay or a retry calls a model again, at extra cost (%s). Give each such call a step of its own.", listLines(c.costly))
	add(c.lossy != nil, "JSON changes the results of some steps, though nothing was seen to depend on that (%s).", listLines(c.lossy))
	for _, f := range c.unconfirmed {
		notes = append(notes, fmt.Sprintf("Seen only once, on line %s: %s: %s", Place{f.File, f.Line}, f.Code, f.Text))
	}
	add(c.sdkDependent > 0, "The function depends on how the SDK replays it, for example by reading attempt. "+
		"So in %s its effects and warnings were checked, but it could not be compared with an uninterrupted run.", counted(c.sdkDependent, "schedule"))
	for _, event := range c.Events {
		add(given[event] == nil && !c.isInngest, "The event %q was sent with the value true. Use --send to give it another value.", event)
		add(given[event] == nil && c.isInngest, "The event %q was sent with the trigger's data. Use --send to give it other data.", event)
	}
	for _, event := range slices.Sorted(maps.Keys(given)) {
		add(!slices.Contains(c.Events, event), "Nothing waited for the event %q.", event)
	}
	return notes
}

func listLines(places []Place) string {
	var lines []string
	for _, at := range slices.SortedFunc(slices.Values(places), func(a, b Place) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) }) {
		lines = append(lines, "line "+at.String())
	}
	return strings.Join(slices.Compact(lines), ", ")
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
