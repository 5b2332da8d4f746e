package verify

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"
	"strings"
	"time"

	"reentry/sim"
	"reentry/sim/lab"
	"reentry/tracer"
)

// A life is what is kept of a trace, to compare it with another.
type life struct {
	trial  Trial
	script lab.Script
	digest string // the same for lives in which the steps came to the same, in the same order and at the same times
	plain  bool   // it is no workflow

	outcome tracer.Outcome
	cause   string
	crash   tracer.Code // its code
	limit   tracer.Code // the code of the limit that stopped it
	entered bool        // the program loaded, and the workflow began
	// The longest time in a run between two events that show progress, and the time from the last to a stop.
	longestGap, finalGap time.Duration
	result               tracer.JSON
	endLine              sourceLine
	killed               bool
	reentered            bool // it was entered again after it had returned
	cut                  bool // it was still waiting after the most moves that a schedule makes

	calls      []*call // each step once, as they first came up
	byKey      map[sim.Key]*call
	lastRun    []asking              // of the workflow, and of each function that it invoked
	cameAfter  map[sourceLine]string // by line, the step that a run last came to it from
	batches    [][]*call             // steps that were found together
	effects    []effect
	warnings   []tracer.Event // since any deploy
	blocked    []Blocked
	uncompared *life         // its reference, if a limit or the SDK kept the two from being compared
	forsaken   *tracer.Event // a step that the workflow returned without
}

// A call is all that became of one step.
type call struct {
	key      sim.Key
	line     sourceLine
	isWait   bool
	event    string // that it waits for
	attempts int
	saved    *tracer.Event
	own      *tracer.Event // what its function came to, if the script overruled that
	prints   string
	source   string // the line that asked for it
	old      bool   // it was saved before a deploy
	early    bool   // it was saved by the first process
}

type asking struct {
	key      sim.Key
	line     sourceLine
	inBranch bool // it was asked for beside others, at a moment that the workflow does not decide
	invoker  sim.Key
}

// An effect is one call of a service, in one execution of a step or else in one run.
type effect struct {
	tracer.Event
	execution int
}

func keyOf(e tracer.Event) sim.Key { return sim.Key{ID: e.Step, Repeat: e.Repeat} }

// name is how an action names the step.
func (c *call) name() string {
	return fmt.Sprint(c.key.ID, "#", c.key.Repeat+1)
}

// ownOutcome returns what the step's function came to.
func (c *call) ownOutcome() *tracer.Event {
	if c.own != nil {
		return c.own
	}
	return c.saved
}

// A reading is a life in the making.
type reading struct {
	*life
	saves      hash.Hash
	sources    map[string][]string // by file
	batch      []*call
	executing  map[*call]bool
	root       int     // the first goroutine of the run
	invoker    sim.Key // of the function whose run it is
	processes  int
	progressed int // the micros of the last event that showed progress
	returned   bool
	moves      string        // of the clock, since the last save
	parks      bool          // so a run that returns cannot have had the result of a new step
	beside     *tracer.Event // the run's first new step on another goroutine than its first
	succeeded  bool          // the run has returned, and no error
}

func read(trace *tracer.Trace, trial Trial) *life {
	s := trace.Summary
	r := reading{
		life: &life{
			trial: trial, plain: trace.Header.Interrupt == "", byKey: map[sim.Key]*call{}, cameAfter: map[sourceLine]string{},
			outcome: s.Outcome, cause: s.Cause, result: s.Result,
		},
		sources: map[string][]string{"": linesOf(trace.Header.Source)},
		parks:   trace.Header.Interrupt == "park", saves: sha256.New(), executing: map[*call]bool{},
	}
	for _, e := range trace.All() {
		r.note(e)
		if r.parks && r.succeeded && r.beside != nil && r.forsaken == nil {
			r.forsaken = r.beside
		}
	}
	r.digest = string(r.saves.Sum(nil))
	return r.life
}

func (r *reading) note(e tracer.Event) {
	if lab.IsProgress(e.Kind) || e.Kind == tracer.Return {
		if e.Kind != tracer.Enter {
			r.longestGap = max(r.longestGap, r.sinceProgress(e))
		}
		r.progressed = e.Micros
	}
	c := r.byKey[keyOf(e)]
	switch e.Kind {
	case tracer.Enter:
		r.entered = true
		r.root, r.invoker, r.beside, r.succeeded = e.Goroutine, keyOf(e), nil, false
		r.lastRun = slices.DeleteFunc(r.lastRun, func(a asking) bool { return a.invoker == r.invoker })
		r.batch, r.endLine, r.reentered = nil, sourceLine{}, r.returned
		clear(r.executing)
	case tracer.MemoHit, tracer.MemoMiss:
		r.asked(e, c)
	case tracer.StepRun:
		if c.attempts++; len(r.batch) > 1 {
			r.batches = append(r.batches, r.batch)
		}
		r.batch, r.executing[c] = nil, true
	case tracer.Wait, tracer.Woke:
		if c = r.callFor(e); e.Kind == tracer.Wait && e.State == tracer.StateEvent {
			c.event = e.Awaited()
		}
		c.isWait = true
	case tracer.Overruled:
		c.own = new(e)
	case tracer.MemoSave:
		c = r.callFor(e)
		c.saved, c.early = new(e), r.processes == 0
		delete(r.executing, c)
		r.batch = slices.DeleteFunc(r.batch, func(found *call) bool { return found == c }) // as when its result was given
		_, _ = fmt.Fprintf(r.saves, "%s%q %d %q %q;", r.moves, e.Step, e.Repeat, e.Value, e.Text)
		r.moves = ""
	case tracer.Clock:
		r.moves += e.Value + " "
	case tracer.Print:
		if len(r.executing) == 1 {
			for c := range r.executing {
				c.prints += e.Text[:min(len(e.Text), max(1024-len(c.prints), 0))]
			}
		}
	case tracer.Effect:
		done := effect{Event: e, execution: e.Run}
		if c != nil && e.Step != "" {
			done.execution = c.attempts
		}
		r.effects = append(r.effects, done)
	case tracer.Request:
		r.blocked = append(r.blocked, Blocked{tracer.StateRequest, e.Text})
	case tracer.Blocked:
		r.blocked = append(r.blocked, Blocked{e.State, e.Text})
	case tracer.Stop:
		r.limit, r.endLine, r.finalGap = e.Code, lineOf(e), r.sinceProgress(e)
	case tracer.Warning:
		r.warnings = append(r.warnings, e)
	case tracer.Return, tracer.Crash:
		r.returned = e.Kind == tracer.Return && e.Code == "" && e.Function == ""
		r.succeeded = r.returned && e.State != tracer.StateError
		r.endLine, r.crash, r.killed = lineOf(e), e.Code, r.killed || e.Code == tracer.CodeKilled
	case tracer.Exit:
		r.processes++
	case tracer.Source:
		r.sources[e.Text] = linesOf(e.Value)
	case tracer.Deploy:
		r.sources[""], r.warnings = linesOf(e.Value), nil
		for _, c := range r.calls {
			c.old = c.saved != nil
		}
	}
}

func (r *reading) sinceProgress(e tracer.Event) time.Duration {
	return time.Duration(e.Micros-r.progressed) * time.Microsecond
}

func (r *reading) asked(e tracer.Event, c *call) {
	if c == nil {
		c = r.callFor(e)
	}
	if before := len(r.lastRun) - 1; before < 0 {
		r.cameAfter[lineOf(e)] = afterCause(sourceLine{})
	} else if r.cameAfter[lineOf(e)] == "" {
		r.cameAfter[lineOf(e)] = afterCause(r.lastRun[before].line)
	}
	r.lastRun = append(r.lastRun, asking{c.key, lineOf(e), e.Goroutine != r.root || e.State == tracer.StateUnordered, r.invoker})
	if e.Kind == tracer.MemoMiss {
		if r.batch = append(r.batch, c); e.Goroutine != r.root && r.beside == nil {
			r.beside = new(e)
		}
	}
}

func (r *reading) callFor(e tracer.Event) *call {
	c := r.byKey[keyOf(e)]
	if c == nil {
		c = &call{key: keyOf(e), line: lineOf(e)}
		if source := r.sources[e.File]; 0 < e.Line && e.Line <= len(source) {
			c.source = strings.TrimSpace(source[e.Line-1])
		}
		r.byKey[c.key], r.calls = c, append(r.calls, c)
	}
	return c
}

func linesOf(source string) []string { return strings.Split(source, "\n") }

// nameOf is how an action names a step, with no number unless its ID comes up again.
func (l *life) nameOf(c *call) string {
	if c.key.Repeat == 0 && l.byKey[sim.Key{ID: c.key.ID, Repeat: 1}] == nil {
		return c.key.ID
	}
	return c.name()
}

func (l *life) isUnfinished() bool {
	return l.outcome == tracer.Waiting || l.crash == tracer.CodeKilled
}

func (l *life) failures() (count int) {
	for _, c := range l.calls {
		if c.saved != nil && c.saved.State == tracer.StateError {
			count++
		}
	}
	return count
}
