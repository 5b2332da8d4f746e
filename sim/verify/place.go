package verify

import (
	"slices"

	"reentry/sim/internal/outline"
)

// A site is a step's ID and the line that called it.
type site struct {
	id   string
	line sourceLine
}

// A place is where a step is in the source. Several can share a line.
type place struct {
	step *outline.Step
	line sourceLine // set if the outline has no such step
}

func (s *search) stepsAt(at site) []*outline.Step {
	steps, _ := s.sites.get(at, func() ([]*outline.Step, error) { return s.outline.Find(at.id, at.line.file, at.line.number), nil })
	return steps
}

func (s *search) placeOf(c *call) place {
	if steps := s.stepsAt(site{c.key.ID, c.line}); len(steps) > 0 {
		return place{step: steps[0]}
	}
	return place{line: c.line}
}

// note adds what an execution reached to the coverage.
func (s *search) note(x *execution) {
	c := &s.coverage
	for _, call := range x.calls {
		c.reached[s.placeOf(call)] = true
		for _, step := range s.stepsAt(site{call.key.ID, call.line}) {
			c.reached[place{step: step}] = true
		}
		c.Events = addDistinct(c.Events, call.event)
	}
	for _, blocked := range x.blocked {
		c.Blocked = addDistinct(c.Blocked, blocked)
	}
}

// lostVariable returns a variable that a step reads and that only another step's function sets, so a replay loses it.
func (s *search) lostVariable(c *call) (outline.Lost, bool) {
	if c == nil || s.placeOf(c).step == nil {
		return outline.Lost{}, false
	}
	return s.outline.LostTo(s.placeOf(c).step)
}

// mustAgree reports whether a step must return the same result as in an uninterrupted run. In a later process it
// need not if a repeated attempt may have changed a file, or if it uses an in-memory fake of a service.
func (s *search) mustAgree(x *execution, c *call) bool {
	step := s.placeOf(c).step
	repeated := func(other *call) bool { return other.attempts > 1 }
	return c.inFirstProcess || s.readsLostVariable(c) || step != nil && !s.outline.UsesService(step) && !slices.ContainsFunc(x.calls, repeated)
}

func (s *search) readsLostVariable(c *call) bool {
	_, reads := s.lostVariable(c)
	return reads
}
