package verify

import (
	"fmt"
	"slices"
	"strings"

	"reentry/tracer"
)

// Coverage is how far a search went.
type Coverage struct {
	Planned, Tried int
	Steps, Waits   int
	ByFault        map[Fault]int

	Requests []string // some of those that were not sent
	Events   []string // that were waited for
	Ending   string   // of the undisturbed workflow, unless it completed

	cut, stopped, broken int
	firstError           error
}

func (c *Coverage) count(s schedule, l *life, err error) {
	if err != nil {
		if c.broken++; c.firstError == nil {
			c.firstError = err
		}
		return
	}
	if c.ByFault == nil {
		c.ByFault = map[Fault]int{}
	}
	c.Tried++
	c.ByFault[s.fault]++
	if l.cut {
		c.cut++
	}
	if l.outcome == tracer.Stopped {
		c.stopped++
	}
	for _, request := range l.requests {
		if len(c.Requests) < 3 && !slices.Contains(c.Requests, request) {
			c.Requests = append(c.Requests, request)
		}
	}
	for _, call := range l.calls {
		if call.event != "" && len(c.Events) < 10 && !slices.Contains(c.Events, call.event) {
			c.Events = append(c.Events, call.event)
		}
	}
}

func (c *Coverage) describe(p *planner, undisturbed *life) {
	c.Steps, c.Waits = p.steps, p.waits
	if undisturbed.outcome == tracer.Failed || undisturbed.outcome == tracer.Crashed {
		c.Ending = fmt.Sprintf("%s: %s", undisturbed.outcome, brief(undisturbed.cause))
	}
}

// String says what was covered, and what was not.
func (c Coverage) String() string {
	var covered []string
	for _, group := range []struct {
		name   string
		faults []Fault
	}{
		{"kill", []Fault{KillBefore, KillBetween, KillAfter}}, {"failure", []Fault{FailOnce, FailForGood}},
		{"event timing", []Fault{EventEarly, EventLate, EventNever}}, {"order", []Fault{Reordered}}, {"replay", []Fault{Replayed}},
		{"clock move", []Fault{MovedClock}}, {"deploy", []Fault{Deployed}}, {"combination", []Fault{Combined}},
	} {
		tried := 0
		for _, fault := range group.faults {
			tried += c.ByFault[fault]
		}
		if tried > 0 {
			covered = append(covered, counted(tried, group.name))
		}
	}
	var gaps []string
	gap := func(count int, format string) {
		if count > 0 {
			gaps = append(gaps, fmt.Sprintf(format, counted(count, "schedule")))
		}
	}
	gap(c.Planned-c.Tried-c.broken, "%s for which there was no time")
	gap(c.cut, fmt.Sprintf("the rest of %%s still waiting after %d moves", mostMoves))
	gap(c.stopped, "the rest of %s that a limit stopped")
	if c.broken > 0 {
		gaps = append(gaps, fmt.Sprintf("%s that could not be run (%v)", counted(c.broken, "schedule"), c.firstError))
	}
	gaps = append(gaps, "other inputs and results", "all other combinations")
	if c.ByFault[Deployed] == 0 {
		gaps = append(gaps, "deploys")
	}
	subject := counted(c.Steps, "step") + " and " + counted(c.Waits, "wait")
	if c.Steps+c.Waits == 0 {
		subject = "a workflow that ends before any step"
	}
	return fmt.Sprintf("Tried %s on %s: %s. Not tried: %s.", counted(c.Tried, "schedule"), subject, strings.Join(covered, ", "), strings.Join(gaps, "; "))
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
