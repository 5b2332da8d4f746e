package replay

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"reentry/tracer"
)

// MaxStalledRuns is how many runs in a row may save a step without using any newly
// saved one. After that, the workflow is assumed never to finish.
const MaxStalledRuns = 50

// A Checker finds the mistakes that can be seen only by comparing runs. It reads
// a trace's events, since those runs may be in different processes. The zero
// Checker is ready.
//
// It compares only what a run's first goroutine asks for before it is interrupted:
// parallel branches arrive in any order, and a swallowed interrupt has its own warning.
type Checker struct {
	before, now runLog
	warned      map[int]bool   // the lines that already have a warning
	byInvoker   map[Key]runLog // the last run of each function, by the step that invoked it

	sleeps      map[string]bool // by ID
	saved       map[Key]bool
	unused      map[Key]bool // saved, and not yet hit
	stalledRuns int          // runs in a row that saved a step and hit none of the unused
	inherited   map[Key]bool // saved by earlier code, and not yet asked for by the current code
	firstMiss   tracer.Event // the current code's first miss while inherited wasn't empty
}

// A runLog is what one run has done.
type runLog struct {
	run, root   int
	invoker     Key
	asked       []request
	skipped     request        // a sleep that the run before had just before this run's last request
	missedBy    map[string]int // the goroutine that last missed each ID
	branchHit   bool           // a result has gone to a goroutine other than the first
	interrupted bool
	saved       bool
}

// A request is a run's call of a step.
type request struct {
	id          string
	line        int
	file        string
	afterBranch bool
}

// Stalled reports whether the workflow keeps saving steps that it never uses.
func (c *Checker) Stalled() bool { return c.stalledRuns > MaxStalledRuns }

// ResetStallCount allows the workflow another [MaxStalledRuns] runs.
func (c *Checker) ResetStallCount() { c.stalledRuns = 0 }

// begin forgets everything but what is saved, and which steps are sleeps.
func (c *Checker) begin(saved map[Key]bool) {
	*c = Checker{sleeps: c.sleeps, saved: saved, inherited: maps.Clone(saved), unused: map[Key]bool{}, warned: map[int]bool{}, byInvoker: map[Key]runLog{}}
}

// Check takes the next event, and returns a warning if it shows a mistake.
func (c *Checker) Check(e tracer.Event) (warning *tracer.Event) {
	if c.saved == nil {
		c.sleeps = map[string]bool{}
		c.begin(map[Key]bool{})
	}
	key := Key{ID: e.Step, Repeat: e.Repeat}
	switch e.Kind {
	case tracer.MemoLoad:
		c.saved[key], c.inherited[key] = true, true
	case tracer.Deploy: // new code may ask for new steps
		c.begin(c.saved)
	case tracer.Enter:
		c.byInvoker[c.now.invoker] = c.now
		c.before, c.now = c.byInvoker[key], runLog{run: e.Run, root: e.Goroutine, invoker: key, asked: c.before.asked[:0], missedBy: map[string]int{}}
	case tracer.Interrupt:
		// A blocked branch sends nothing to the first goroutine, but a branch that unwinds may send it zero values.
		onlyBlocksBranch := e.Goroutine != c.now.root && (e.State == tracer.StatePark || e.State == tracer.StateChannel)
		c.now.interrupted = c.now.interrupted || e.Run == c.now.run && !onlyBlocksBranch
	case tracer.Wait:
		c.sleeps[e.Step] = e.State == tracer.StateSleep
		if was := c.now.skipped; was.id != "" && was.line == e.Line && was.file == e.File { // it was not skipped: its ID changed
			return c.differs(e, was, fmt.Sprintf(askedForOther, e.Run, e.Step, was.id))
		}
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
		if len(c.inherited) > 0 && c.firstMiss.Kind == "" {
			c.firstMiss = e
		}
		return cmp.Or(c.compare(e), c.sharedID(e))
	case tracer.MemoSave:
		return c.noteSave(e)
	case tracer.Return:
		c.skipSleeps("")
		if next := len(c.now.asked); !c.now.interrupted && e.Run == c.now.run && e.Code != tracer.CodeRetried && next < len(c.before.asked) {
			was := c.before.asked[next]
			e.Line, e.File = was.line, was.file
			return c.differs(e, was, fmt.Sprintf("Run %d returned where the run before asked for step %q.", e.Run, was.id))
		}
	}
	return nil
}

const askedForOther = "Run %d asked for step %q where the run before asked for %q."

func (c *Checker) compare(e tracer.Event) *tracer.Event {
	if c.now.interrupted || e.Run != c.now.run || e.Goroutine != c.now.root || e.State == tracer.StateUnordered {
		return nil
	}
	c.skipSleeps(e.Step)
	at := len(c.now.asked)
	c.now.asked = append(c.now.asked, request{e.Step, e.Line, e.File, c.now.branchHit})
	if at >= len(c.before.asked) || c.before.asked[at].id == e.Step {
		return nil
	}
	was := c.before.asked[at]
	c.before.asked = c.before.asked[:0] // the runs have diverged, so stop comparing them
	return c.differs(e, was, fmt.Sprintf(askedForOther, e.Run, e.Step, was.id))
}

// skipSleeps forgets the sleeps that the run before had in place of the next step. Code may skip a sleep whose time has passed.
func (c *Checker) skipSleeps(next string) {
	c.now.skipped = request{}
	for at := len(c.now.asked); at < len(c.before.asked) && c.sleeps[c.before.asked[at].id] && c.before.asked[at].id != next; {
		c.now.skipped = c.before.asked[at]
		c.before.asked = slices.Delete(c.before.asked, at, at+1)
	}
}

// differs returns a warning whose value is the ID that the run before asked for.
func (c *Checker) differs(at tracer.Event, was request, what string) *tracer.Event {
	advice := "Get the time and random values from a step, and sort a map's keys before you loop over them."
	switch {
	case c.now.root == 0: // JavaScript has no goroutines, and its maps keep their order
		advice = "A value that it reads outside its steps has changed: get it from a step. reentry verify can name the value."
	case was.afterBranch && c.now.branchHit:
		advice = "If that depends on which goroutine answers first, each replay may have a different winner: use sim.Select. " +
			"If not, get the time and random values from a step, and sort a map's keys before you loop over them."
	}
	return c.once(at, tracer.CodeNondeterminism, was.id, what+" "+advice)
}

// sharedID warns if two goroutines wait at the same ID at once. Which of them gets
// which result is then up to the scheduler.
func (c *Checker) sharedID(e tracer.Event) *tracer.Event {
	if e.Run != c.now.run {
		return nil
	}
	other, missed := c.now.missedBy[e.Step]
	if c.now.missedBy[e.Step] = e.Goroutine; !missed || other == e.Goroutine {
		return nil
	}
	return c.once(e, tracer.CodeSharedID, "", fmt.Sprintf(
		"Parallel branches use the same ID, %q, so a replay may hand each the other's result. Give each branch an ID of its own.", e.Step))
}

func (c *Checker) noteSave(e tracer.Event) *tracer.Event {
	key := Key{ID: e.Step, Repeat: e.Repeat}
	c.saved[key], c.unused[key] = true, true
	if !c.now.saved {
		c.now.saved = true
		c.stalledRuns++
	}
	if c.Stalled() && len(c.warned) == 0 { // the steps are in parallel branches, which are not compared
		return c.differs(e, request{}, fmt.Sprintf("Each run asks for steps that no run has asked for, such as %q.", e.Step))
	}
	return nil
}

func (c *Checker) once(at tracer.Event, code tracer.Code, value, text string) *tracer.Event {
	if c.warned[at.Line] {
		return nil
	}
	c.warned[at.Line] = true
	return &tracer.Event{
		Kind: tracer.Warning, Code: code, Run: at.Run, Step: at.Step, Repeat: at.Repeat, Line: at.Line, File: at.File, Goroutine: at.Goroutine,
		Value: value, Text: text,
	}
}

// Ended notes that the workflow has completed or failed, and returns a warning if
// it never asked for a result that earlier code saved.
func (c *Checker) Ended() *tracer.Event {
	// An invoked function that has ended is not entered again. A sleep may be skipped, unless another takes its place.
	maps.DeleteFunc(c.inherited, func(key Key, _ bool) bool {
		return strings.Contains(key.ID, Within) || c.sleeps[key.ID] && !c.sleeps[c.firstMiss.Step]
	})
	if len(c.inherited) == 0 {
		return nil
	}
	orphan := slices.MinFunc(slices.Collect(maps.Keys(c.inherited)), func(a, b Key) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), a.Repeat-b.Repeat)
	})
	text := fmt.Sprintf("The memo has a result for step %q that this code never asked for.", orphan.ID)
	if others := len(c.inherited) - 1; others > 0 {
		text = fmt.Sprintf("The memo has a result for step %q, and for %d more, that this code never asked for.", orphan.ID, others)
	}
	if c.firstMiss.Kind != "" {
		text += fmt.Sprintf(" If %q is its new name, its work was done twice.", c.firstMiss.Step)
	}
	clear(c.inherited)
	return &tracer.Event{
		Kind: tracer.Warning, Code: tracer.CodeOrphanedStep, Run: tracer.NoRun, Step: orphan.ID, Repeat: orphan.Repeat, Line: c.firstMiss.Line, File: c.firstMiss.File,
		Text: text + " Keep a step's ID for as long as runs that saved it are in flight.",
	}
}
