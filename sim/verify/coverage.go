package verify

import (
	"cmp"
	"fmt"
	"slices"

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

	Blocked []Blocked // up to [maxListed]
	Events  []string  // the events that the workflow waited for
	Ending  string    // how the workflow ended with no fault, unless it completed

	left, failed, stillWaiting, stopped int // schedules other than combinations

	reached       map[site]bool
	missed        []string // steps that were not reached again when their faults were to be injected
	unconfirmed   []Finding
	accepted      []Finding // by a comment
	advice        []string
	costly, lossy []Place // calls to a model that were repeated; steps whose results JSON changed with no harm
	isInngest     bool
	outlineError  error
	firstError    error
	sdkDependent  int // schedules with no reference run, because they depend on how Inngest's SDK replays

	halted      bool // by a replay that hangs
	interrupted bool // by the user
}

// A Place is a line of the program's own file, or of one that it imports.
type Place struct {
	File string // from the program's folder; empty for its own
	Line int
}

func lineOf(e tracer.Event) Place { return Place{e.File, e.Line} }

// String returns text such as "3", or "3 of mail.ts".
func (at Place) String() string {
	if at.File == "" {
		return fmt.Sprint(at.Line)
	}
	return fmt.Sprint(at.Line, " of ", at.File)
}

// Blocked is something that the workflow was prevented from doing.
type Blocked struct {
	Kind   tracer.State // "request", or the State of a [tracer.Blocked] event
	Target string
}

// mockValues is listed if some were searched for or given. It takes the place of the requests in the notes.
var mockValues = Blocked{"values", "--save-mocks FILE"}

const maxListed = 50

func addDistinct[T comparable](list []T, item T) []T {
	var none T
	if item == none || len(list) >= maxListed || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Complete reports whether every step was reached and every single fault was tried.
func (c Coverage) Complete() bool { return len(c.gaps()) == 0 }

func (c *Coverage) count(s schedule, x *execution, err error) {
	single := 1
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
		c.sdkDependent++
	case x.stillWaiting:
		c.stillWaiting += single
	case s.misses(x):
		c.missed = append(c.missed, s.step)
	}
}

// A usage is a step's ID and the line that called it.
type usage struct {
	id   string
	line Place
}

// A site is where a step is in the source. Several can share a line.
type site struct {
	step *outline.Step
	line Place // set if the outline has no such step
}

// stepsFor returns the steps in the source that a call may be.
func (s *search) stepsFor(c *call) []*outline.Step {
	steps, _ := s.found.get(usage{c.key.ID, c.line}, func() ([]*outline.Step, error) { return s.outline.Find(c.key.ID, c.line.File, c.line.Line), nil })
	return steps
}

func (s *search) siteOf(c *call) site {
	if steps := s.stepsFor(c); len(steps) > 0 {
		return site{step: steps[0]}
	}
	return site{line: c.line}
}

// note adds what an execution reached to the coverage.
func (s *search) note(x *execution) {
	c := &s.coverage
	for _, call := range x.calls {
		c.reached[s.siteOf(call)] = true
		for _, step := range s.stepsFor(call) {
			c.reached[site{step: step}] = true
		}
		c.Events = addDistinct(c.Events, call.event)
	}
	if w := x.trial.Mocks; len(w.Answers)+len(w.Env)+len(w.Results) > 0 || x.trial.Input == nil && len(w.Input) > len("{}") {
		c.Blocked = addDistinct(c.Blocked, mockValues)
	}
	for _, blocked := range x.blocked {
		c.Blocked = addDistinct(c.Blocked, blocked)
	}
	if c.isInngest = x.isInngest; x.schedule.fault == "" {
		c.noteHazards(x)
	}
	for _, same := range x.repeats() {
		// Any call is repeated by a kill inside its step, and nothing can prevent that.
		if first := same[0]; first.Code == tracer.CodeModel && (first.Step == "" || !x.killed) {
			c.costly = addDistinct(c.costly, lineOf(first.Event))
		}
	}
}

func (s *search) unreached() (places []Place) {
	for _, step := range s.outline.Steps {
		if !s.coverage.reached[site{step: step}] {
			places = append(places, Place{step.File, step.Line})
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
