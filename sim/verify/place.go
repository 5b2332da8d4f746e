package verify

import "reentry/sim/internal/outline"

// A site is a step's ID, and the line that a run asked for it on.
type site struct {
	id   string
	line sourceLine
}

// A place is where a step is in the source. Several can share a line.
type place struct {
	step *outline.Step
	line sourceLine // if the outline lacks it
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

// note adds what a life reached to the coverage.
func (s *search) note(l *life) {
	c := &s.coverage
	if c.reached == nil {
		c.reached = map[place]bool{}
	}
	for _, call := range l.calls {
		c.reached[s.placeOf(call)] = true
		for _, step := range s.stepsAt(site{call.key.ID, call.line}) {
			c.reached[place{step: step}] = true
		}
		c.Events = addDistinct(c.Events, call.event)
	}
	for _, blocked := range l.blocked {
		c.Blocked = addDistinct(c.Blocked, blocked)
	}
}

// lostTo returns a variable that a step uses and that only another step's function sets.
func (s *search) lostTo(c *call) (outline.Lost, bool) {
	if c == nil || s.placeOf(c).step == nil {
		return outline.Lost{}, false
	}
	return s.outline.LostTo(s.placeOf(c).step)
}

// mustAgree reports whether a step has to return what it does in an uninterrupted run. It need
// not in a second attempt, nor if it uses a stand-in for a service, which a new process has lost.
func (s *search) mustAgree(c *call) bool {
	step := s.placeOf(c).step
	return c.early || s.readsLost(c) || step != nil && c.attempts == 1 && !s.outline.UsesService(step)
}

func (s *search) readsLost(c *call) bool {
	_, reads := s.lostTo(c)
	return reads
}
