package replay

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"reentry/tracer"
)

// MaxStalledRuns is how many runs in a row may save a step, and use none that is
// new to them, before the workflow is taken never to finish.
const MaxStalledRuns = 50

// A Checker finds the mistakes that show only from one run to another. It reads
// a trace's events, since those runs may be in different processes. The zero
// Checker is ready.
//
// It compares only what a run's first goroutine asks for before it is interrupted:
// parallel branches arrive in any order, and a swallowed interrupt has its own warning.
type Checker struct {
	before, now entry
	warned      map[int]bool  // by line
	aside       map[Key]entry // the last run of each other function, by the step that invoked it

	saved     map[Key]bool
	unused    map[Key]bool // saved, and not yet hit
	fruitless int          // runs in a row that saved a step and hit none of the unused
	inherited map[Key]bool // saved by earlier code, and not yet asked for by this
	stranger  tracer.Event // this code's first miss while there were such
}

// An entry is what one run has done.
type entry struct {
	run, root   int
	invoker     Key
	asked       []asking
	missedBy    map[string]int // the goroutine that last missed each ID
	branchHit   bool           // a result has gone to a goroutine other than the first
	interrupted bool
	saved       bool
}

// An asking is a run's call of a step.
type asking struct {
	id          string
	line        int
	file        string
	afterBranch bool
}

// Stalled reports whether the workflow keeps saving steps that it never uses.
func (c *Checker) Stalled() bool { return c.fruitless > MaxStalledRuns }

// ResetStallCount gives the workflow all of its [MaxStalledRuns] again.
func (c *Checker) ResetStallCount() { c.fruitless = 0 }

// Check takes the next event, and returns a warning if it shows a mistake.
func (c *Checker) Check(e tracer.Event) (warning *tracer.Event) {
	if c.saved == nil {
		c.saved, c.unused, c.inherited, c.warned = map[Key]bool{}, map[Key]bool{}, map[Key]bool{}, map[int]bool{}
	}
	key := Key{e.Step, e.Repeat}
	switch e.Kind {
	case tracer.MemoLoad:
		c.saved[key], c.inherited[key] = true, true
	case tracer.Deploy: // new code may ask for new steps
		*c = Checker{saved: c.saved, inherited: maps.Clone(c.saved), unused: map[Key]bool{}, warned: map[int]bool{}}
	case tracer.Enter:
		if key != c.now.invoker {
			if c.aside == nil {
				c.aside = map[Key]entry{}
			}
			c.aside[c.now.invoker], c.now = c.now, c.aside[key]
		}
		c.before, c.now = c.now, entry{run: e.Run, root: e.Goroutine, invoker: key, asked: c.before.asked[:0], missedBy: map[string]int{}}
	case tracer.Interrupt:
		// A branch that is blocked gives the first goroutine nothing, where one that unwinds may give it zero values.
		onlyBlocksBranch := e.Goroutine != c.now.root && (e.State == tracer.StatePark || e.State == tracer.StateChannel)
		c.now.interrupted = c.now.interrupted || e.Run == c.now.run && !onlyBlocksBranch
	case tracer.Resume: // that goroutine no longer waits at the ID
		delete(c.now.missedBy, e.Step)
		c.ResetStallCount()
	case tracer.MemoHit:
		delete(c.inherited, key)
		if c.unused[key] {
			delete(c.unused, key)
			c.ResetStallCount()
		}
		c.now.branchHit = c.now.branchHit || e.Goroutine != c.now.root
		return c.compare(e)
	case tracer.MemoMiss:
		if len(c.inherited) > 0 && c.stranger.Kind == "" {
			c.stranger = e
		}
		return cmp.Or(c.compare(e), c.sharedID(e))
	case tracer.MemoSave:
		return c.noteSave(e)
	case tracer.Return:
		if next := len(c.now.asked); !c.now.interrupted && e.Run == c.now.run && e.Code != tracer.CodeRetried && next < len(c.before.asked) {
			was := c.before.asked[next]
			e.Line, e.File = was.line, was.file
			return c.differs(e, was, fmt.Sprintf("Run %d returned where the run before asked for step %q.", e.Run, was.id))
		}
	}
	return nil
}

func (c *Checker) compare(e tracer.Event) *tracer.Event {
	if c.now.interrupted || e.Run != c.now.run || e.Goroutine != c.now.root || e.State == tracer.StateUnordered {
		return nil
	}
	at := len(c.now.asked)
	c.now.asked = append(c.now.asked, asking{e.Step, e.Line, e.File, c.now.branchHit})
	if at >= len(c.before.asked) || c.before.asked[at].id == e.Step {
		return nil
	}
	was := c.before.asked[at]
	c.before.asked = c.before.asked[:0] // from here on the two have nothing to do with each other
	return c.differs(e, was, fmt.Sprintf("Run %d asked for step %q where the run before asked for %q.", e.Run, e.Step, was.id))
}

func (c *Checker) differs(at tracer.Event, was asking, what string) *tracer.Event {
	advice := "Get the time and random values from a step, and sort a map's keys before you loop over them."
	switch {
	case c.now.root == 0: // JavaScript has no goroutines, and its maps keep their order
		advice = "Get the time, random values and anything else that can change between runs from a step."
	case was.afterBranch && c.now.branchHit:
		advice = "If that depends on which goroutine answers first, each replay may have a different winner: use sim.Select. " +
			"If not, get the time and random values from a step, and sort a map's keys before you loop over them."
	}
	return c.once(at, tracer.CodeNondeterminism, what+" "+advice)
}

// sharedID warns of two goroutines that wait at one ID together. Which of them gets
// which result is then up to the scheduler.
func (c *Checker) sharedID(e tracer.Event) *tracer.Event {
	if e.Run != c.now.run {
		return nil
	}
	other, missed := c.now.missedBy[e.Step]
	if c.now.missedBy[e.Step] = e.Goroutine; !missed || other == e.Goroutine {
		return nil
	}
	return c.once(e, tracer.CodeSharedID, fmt.Sprintf(
		"Parallel branches use the same ID, %q, so a replay may hand each the other's result. Give each branch an ID of its own.", e.Step))
}

func (c *Checker) noteSave(e tracer.Event) *tracer.Event {
	key := Key{e.Step, e.Repeat}
	c.saved[key], c.unused[key] = true, true
	if !c.now.saved {
		c.now.saved = true
		c.fruitless++
	}
	if c.Stalled() && len(c.warned) == 0 { // the steps are in parallel branches, which are not compared
		return c.differs(e, asking{}, fmt.Sprintf("Each run asks for steps that no run has asked for, such as %q.", e.Step))
	}
	return nil
}

func (c *Checker) once(at tracer.Event, code tracer.Code, text string) *tracer.Event {
	if c.warned[at.Line] {
		return nil
	}
	c.warned[at.Line] = true
	return &tracer.Event{
		Kind: tracer.Warning, Code: code, Run: at.Run, Step: at.Step, Repeat: at.Repeat, Line: at.Line, File: at.File, Goroutine: at.Goroutine,
		Text: text,
	}
}

// Ended says that the workflow has completed or failed, and returns a warning if
// it never asked for a result that earlier code saved.
func (c *Checker) Ended() *tracer.Event {
	// An invoked function that has ended is not entered again.
	maps.DeleteFunc(c.inherited, func(key Key, _ bool) bool { return strings.Contains(key.ID, Within) })
	if len(c.inherited) == 0 {
		return nil
	}
	orphan := slices.MinFunc(slices.Collect(maps.Keys(c.inherited)), func(a, b Key) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), a.Repeat-b.Repeat)
	})
	text := fmt.Sprintf("The memo has a result for step %q", orphan.ID)
	if others := len(c.inherited) - 1; others > 0 {
		text += fmt.Sprintf(", and for %d more,", others)
	}
	text += " that this code never asked for."
	if c.stranger.Kind != "" {
		text += fmt.Sprintf(" If %q is its new name, its work was done twice.", c.stranger.Step)
	}
	clear(c.inherited)
	return &tracer.Event{
		Kind: tracer.Warning, Code: tracer.CodeOrphanedStep, Run: tracer.NoRun, Step: orphan.ID, Repeat: orphan.Repeat, Line: c.stranger.Line, File: c.stranger.File,
		Text: text + " Keep a step's ID for as long as runs that saved it are in flight.",
	}
}
