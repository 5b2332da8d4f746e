package lab

import (
	"fmt"

	"reentry/sim"
	"reentry/tracer"
)

// hopelessRuns is how many runs in a row may save a step, and use none that is
// new to them, before the workflow is taken never to finish.
const hopelessRuns = 50

// A replayCheck compares each run with the one before. It is the host's job,
// since the two may be in different processes.
//
// It compares only what a run's first goroutine asks for before any interrupt:
// parallel branches arrive in any order, and a swallowed interrupt has its own warning.
type replayCheck struct {
	run, root   int
	before, now []string
	interrupted bool
	warned      map[int]bool // by line

	unused    map[sim.Key]bool // saved, and not yet hit
	saved     bool             // in this run
	fruitless int
}

func (c *replayCheck) beginAction() { c.fruitless = 0 }

// check returns a warning if e shows that the workflow is not deterministic,
// and says whether it is past hope.
func (c *replayCheck) check(e tracer.Event) (warning *tracer.Event, hopeless bool) {
	switch e.Kind {
	case tracer.Enter:
		c.run, c.root, c.interrupted, c.saved = e.Run, e.Goroutine, false, false
		c.before, c.now = c.now, c.before[:0]
	case tracer.Interrupt:
		c.interrupted = c.interrupted || e.Run == c.run
	case tracer.MemoHit, tracer.MemoMiss:
		if key := (sim.Key{ID: e.Step, Repeat: e.Repeat}); e.Kind == tracer.MemoHit && c.unused[key] {
			delete(c.unused, key)
			c.fruitless = 0
		}
		warning = c.asked(e)
	case tracer.Return:
		if next := len(c.now); !c.interrupted && next < len(c.before) {
			warning = c.warn(e, fmt.Sprintf("Run %d returned where the run before asked for step %q.", c.run, c.before[next]))
		}
	case tracer.MemoSave:
		return c.noteSave(e)
	}
	return warning, false
}

func (c *replayCheck) asked(e tracer.Event) *tracer.Event {
	if c.interrupted || e.Run != c.run || e.Goroutine != c.root {
		return nil
	}
	at := len(c.now)
	c.now = append(c.now, e.Step)
	if at >= len(c.before) || c.before[at] == e.Step {
		return nil
	}
	was := c.before[at]
	c.before = c.before[:0] // from here on the two have nothing to do with each other
	return c.warn(e, fmt.Sprintf("Run %d asked for step %q where the run before asked for %q.", c.run, e.Step, was))
}

func (c *replayCheck) noteSave(e tracer.Event) (warning *tracer.Event, hopeless bool) {
	if c.unused == nil {
		c.unused = map[sim.Key]bool{}
	}
	c.unused[sim.Key{ID: e.Step, Repeat: e.Repeat}] = true
	if !c.saved {
		c.saved = true
		c.fruitless++
	}
	if c.fruitless <= hopelessRuns {
		return nil, false
	}
	if len(c.warned) == 0 { // the steps are in parallel branches
		warning = c.warn(e, fmt.Sprintf("Each run asks for steps that no run has asked for, such as %q.", e.Step))
	}
	return warning, true
}

func (c *replayCheck) warn(at tracer.Event, what string) *tracer.Event {
	if c.warned[at.Line] {
		return nil
	}
	if c.warned == nil {
		c.warned = map[int]bool{}
	}
	c.warned[at.Line] = true
	return &tracer.Event{
		Kind: tracer.Warning, Code: "nondeterminism", Run: at.Run, Step: at.Step, Repeat: at.Repeat, Line: at.Line, Goroutine: at.Goroutine,
		Text: what + " Sort a map's keys, and get the time and random values from a step.",
	}
}
