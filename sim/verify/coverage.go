package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reentry/sim"
	"reentry/sim/internal/outline"
	"reentry/tracer"
)

// Coverage says how much of the workflow a search tested.
type Coverage struct {
	Planned, Tried int
	Stopped        int // schedules that a limit ended
	ByFault        map[Fault]int

	Steps     int     // places in the source that call a step, a sleep or a wait
	Unreached []Place // those that no schedule reached

	Ending string // how the workflow ended with no fault, unless it completed

	left, failed, stillWaiting, stopped int // schedules other than combinations

	missed       []string // steps that were not reached again when their faults were to be injected
	unconfirmed  []Finding
	accepted     []Finding // by a comment
	usedMocks    bool      // some values were searched for or given
	outlineError error
	firstError   error

	halted      bool // by a replay that hangs
	interrupted bool // by the user
}

// A Place is a line of the user's source.
type Place = outline.Place

func lineOf(e tracer.Event) Place { return Place{File: e.File, Line: e.Line} }

// Complete reports whether every step was reached and every single fault was tried.
func (c Coverage) Complete() bool { return len(c.gaps()) == 0 }

func (v *verifier) count(s schedule, x *execution, err error) {
	c, single := &v.coverage, 1
	if s.fault == Combined {
		single = 0
	}
	if c.left -= single; err != nil {
		c.failed, c.firstError = c.failed+single, cmp.Or(c.firstError, err)
		return
	}
	c.Tried++
	c.ByFault[s.fault]++
	switch {
	case x.outcome == tracer.Stopped, x.uncompared != nil && x.uncompared.limit != "", x.crash == tracer.CodeUnsupported:
		c.Stopped++
		c.stopped += single
	case x.uncompared != nil:
		v.advise("The function depends on how the SDK replays it, for example by reading attempt. " +
			"So in some schedules its effects and warnings were checked, but it could not be compared with an uninterrupted run.")
	case x.stillWaiting:
		c.stillWaiting += single
	case s.misses(x):
		c.missed = append(c.missed, s.step)
	}
}

// A site is where a step is in the source. Several can share a line.
type site struct {
	step *outline.Step
	line Place // set if the outline has no such step
}

// stepsFor returns the steps in the source that a call may be.
func (s *search) stepsFor(c *call) []*outline.Step {
	steps, _ := s.found.get(stepRequest{key: sim.Key{ID: c.key.ID}, line: c.line}, func() ([]*outline.Step, error) { return s.outline.Find(c.key.ID, c.line.File, c.line.Line), nil })
	return steps
}

func (s *search) siteOf(c *call) site {
	if steps := s.stepsFor(c); len(steps) > 0 {
		return site{step: steps[0]}
	}
	return site{line: c.line}
}

// stepOf returns what the source says about a call. That is nothing for nil, or for a step in a package.
func (s *search) stepOf(c *call) *outline.Step {
	if c == nil || s.siteOf(c).step == nil {
		return &outline.Step{}
	}
	return s.siteOf(c).step
}

// note adds what an execution reached to the coverage, and what it shows to the notes.
func (s *search) note(x *execution) {
	for _, c := range x.calls {
		s.reached[s.siteOf(c)], s.awaited[c.event] = true, true
		for _, step := range s.stepsFor(c) {
			s.reached[site{step: step}] = true
		}
	}
	if w := x.trial.Mocks; len(w.Answers)+len(w.Env)+len(w.Results) > 0 || x.trial.Input == nil && len(w.Input) > len("{}") {
		s.coverage.usedMocks = true
	}
	s.noteAdvice(x)
}

func (s *search) unreached() (places []Place) {
	for _, step := range s.outline.Steps {
		if !s.reached[site{step: step}] {
			places = append(places, step.Place)
		}
	}
	return places
}

func (c *Coverage) noteEnding(baseline *execution) {
	switch cause := shorten(baseline.cause); {
	case baseline.stillWaiting:
		c.Ending = fmt.Sprintf("was still waiting after %d sleeps and events", maxMoves)
	case baseline.outcome == tracer.Stopped:
		c.Stopped++
		c.Ending = fmt.Sprintf("was stopped before any fault was injected (%s)", cause)
	case baseline.outcome != tracer.Completed:
		c.Ending = fmt.Sprintf("%s before any fault was injected (%s)", baseline.outcome, cause)
	}
}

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
	if c.usedMocks {
		failed = "The workflow %s. If a mock value is the cause, save them with --save-mocks FILE, edit it, and pass --mocks FILE."
		unreached = "Some steps were never reached: save the mock values with --save-mocks FILE, edit it, and pass --mocks FILE."
	}
	add(c.Ending != "", failed, c.Ending)
	add(c.Ending == "" && len(c.Unreached) > 0, "%s", unreached)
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
		add(true, "One schedule found %s on line %s, but it could not be reproduced: try another --seed.", f.Code, f.place())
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

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func listLines(places []Place) string {
	var lines []string
	for _, at := range slices.SortedFunc(slices.Values(places), func(a, b Place) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) }) {
		lines = append(lines, "line "+at.String())
	}
	return strings.Join(slices.Compact(lines), ", ")
}
