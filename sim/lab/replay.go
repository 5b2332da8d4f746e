package lab

import (
	"cmp"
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
	before, now []asking
	missedBy    map[string]int // in this run, the goroutine that last missed each ID
	interrupted bool
	warned      map[int]bool // by line

	unused    map[sim.Key]bool // saved, and not yet hit
	saved     bool             // in this run
	fruitless int
}

// An asking is a run's call of a step.
type asking struct {
	id   string
	line int
}

func (c *replayCheck) beginAction() { c.fruitless = 0 }

// check returns a warning if e shows that the workflow is not deterministic,
// and says whether it is past hope.
func (c *replayCheck) check(e tracer.Event) (warning *tracer.Event, hopeless bool) {
	switch e.Kind {
	case tracer.Enter:
		c.run, c.root, c.interrupted, c.saved = e.Run, e.Goroutine, false, false
		c.before, c.now = c.now, c.before[:0]
		c.missedBy = map[string]int{}
	case tracer.Interrupt:
		c.interrupted = c.interrupted || e.Run == c.run
	case tracer.MemoHit, tracer.MemoMiss:
		if key := (sim.Key{ID: e.Step, Repeat: e.Repeat}); e.Kind == tracer.MemoHit && c.unused[key] {
			delete(c.unused, key)
			c.fruitless = 0
		}
		warning = cmp.Or(c.asked(e), c.shared(e))
	case tracer.Return:
		if next := len(c.now); !c.interrupted && next < len(c.before) {
			e.Line = c.before[next].line
			warning = c.warn(e, fmt.Sprintf("Run %d returned where the run before asked for step %q.", c.run, c.before[next].id))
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
	c.now = append(c.now, asking{e.Step, e.Line})
	if at >= len(c.before) || c.before[at].id == e.Step {
		return nil
	}
	was := c.before[at].id
	c.before = c.before[:0] // from here on the two have nothing to do with each other
	return c.warn(e, fmt.Sprintf("Run %d asked for step %q where the run before asked for %q.", c.run, e.Step, was))
}

// shared warns of two goroutines that wait at one ID together. Which of them gets
// which result is then up to the scheduler.
func (c *replayCheck) shared(e tracer.Event) *tracer.Event {
	if e.Kind != tracer.MemoMiss || e.Run != c.run {
		return nil
	}
	other, missed := c.missedBy[e.Step]
	if c.missedBy[e.Step] = e.Goroutine; !missed || other == e.Goroutine {
		return nil
	}
	return c.once(e, "shared-id", fmt.Sprintf(
		"Parallel branches use the same ID, %q, so a replay may hand each the other's result. Give each branch an ID of its own.", e.Step))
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
	return c.once(at, "nondeterminism", what+" Sort a map's keys, and get the time and random values from a step.")
}

func (c *replayCheck) once(at tracer.Event, code, text string) *tracer.Event {
	if c.warned[at.Line] {
		return nil
	}
	if c.warned == nil {
		c.warned = map[int]bool{}
	}
	c.warned[at.Line] = true
	return &tracer.Event{
		Kind: tracer.Warning, Code: code, Run: at.Run, Step: at.Step, Repeat: at.Repeat, Line: at.Line, Goroutine: at.Goroutine,
		Text: text,
	}
}
