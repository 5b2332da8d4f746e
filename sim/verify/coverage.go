package verify

import (
	"fmt"
	"slices"

	"reentry/sim/internal/outline"
	"reentry/tracer"
)

// Coverage is how far a search went.
type Coverage struct {
	Planned, Tried int
	Stopped        int // schedules that a limit ended
	ByFault        map[Fault]int

	Steps     int     // places in the source that ask for a step, a sleep or a wait
	Unreached []Place // those of them that no schedule came to

	Blocked []Blocked // up to [mostListed]
	Events  []string  // that were waited for
	Ending  string    // how the workflow ended with no fault, unless it completed

	singles     tally // of the schedules that are no combination
	reached     map[place]bool
	missed      map[string]bool // steps that did not come up again for their faults
	unconfirmed []Finding
	unread      error // why the source gave no outline
	firstError  error
	bound       int // schedules that only Inngest's own replay can run

	halted, interrupted bool // by a replay that hangs, or by the user
}

// A tally counts schedules by what became of them.
type tally struct{ planned, tried, broken, cut, stopped int }

// A Place is a line of the program's own file, or of one that it imports.
type Place struct {
	File string // from the program's folder; empty for its own
	Line int
}

// Blocked is something that the workflow was kept from doing.
type Blocked struct {
	Kind   tracer.State // "request", or the State of a [tracer.Blocked] event
	Target string
}

const mostListed = 50

func addDistinct[T comparable](list []T, item T) []T {
	var none T
	if item == none || len(list) >= mostListed || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Complete reports whether every step was reached and every single fault was tried.
func (c Coverage) Complete() bool { return len(c.gaps()) == 0 }

func (c *Coverage) plan(wave []schedule) {
	if c.Planned += len(wave); wave[0].fault != Combined {
		c.singles.planned += len(wave)
	}
}

func (c *Coverage) count(s schedule, l *life, err error) {
	singles := &c.singles
	if s.fault == Combined {
		singles = &tally{}
	}
	if err != nil {
		if singles.broken++; c.firstError == nil {
			c.firstError = err
		}
		return
	}
	if c.ByFault == nil {
		c.ByFault, c.missed = map[Fault]int{}, map[string]bool{}
	}
	c.Tried++
	c.ByFault[s.fault]++
	singles.tried++
	switch {
	case l.outcome == tracer.Stopped, l.uncompared != nil && l.uncompared.limit != "", l.crash == tracer.CodeUnsupported:
		c.Stopped++
		singles.stopped++
	case l.uncompared != nil:
		c.bound++
	case l.cut:
		singles.cut++
	case s.misses(l):
		c.missed[s.step] = true
	}
}

func (c *Coverage) noteEnding(undisturbed *life) {
	switch cause := brief(undisturbed.cause); {
	case undisturbed.cut:
		c.Ending = fmt.Sprintf("was still waiting after %d sleeps and events", mostMoves)
	case undisturbed.outcome == tracer.Stopped:
		c.Stopped++
		c.Ending = fmt.Sprintf("was stopped before any fault was injected (%s)", cause)
	case undisturbed.outcome != tracer.Completed:
		c.Ending = fmt.Sprintf("%s before any fault was injected (%s)", undisturbed.outcome, cause)
	}
}

func (c *Coverage) unreachedIn(o *outline.Outline) (unreached []Place) {
	for _, step := range o.Steps {
		if !c.reached[place{step: step}] {
			unreached = append(unreached, Place{step.File, step.Line})
		}
	}
	return unreached
}
