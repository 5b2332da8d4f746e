package verify

import (
	"cmp"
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

// An execution is the history of a workflow's steps and effects, read from its trace.
type execution struct {
	schedule    schedule // unless it repeats a trial
	trial       Trial
	trace       *tracer.Trace
	script      lab.Script
	digest      string // equal for executions that saved the same results, in the same order and at the same times
	isGo        bool
	isInngest   bool
	notWorkflow bool
	sources     map[string][]string // lines, by file

	outcome      tracer.Outcome
	result       tracer.JSON
	cause        string
	crash        tracer.Code
	limit        tracer.Code // the limit that stopped it
	endLine      Place
	entered      bool // the program loaded, and the workflow began
	killed       bool
	now          time.Time     // on the engine's clock, at the end
	downtime     bool          // time passed between a kill and the restart
	reentered    bool          // it was entered again after it had returned
	stillWaiting bool          // after [maxMoves] actions
	longestGap   time.Duration // the longest time without progress in any run
	finalGap     time.Duration // the time without progress before a limit stopped it

	calls      []*call // each step once, in the order of first use
	byKey      map[sim.Key]*call
	lastRun    []stepRequest   // of the workflow, and of each function that it invoked
	cameAfter  map[Place]Place // for a step's line, the line of the step before it
	batches    [][]*call       // parallel steps
	effects    []effect
	requests   []tracer.Event // the calls that a mock took
	warnings   []tracer.Event // since the last deploy
	uncompared *execution     // its reference, if a limit or the SDK prevented the comparison
	unawaited  *tracer.Event  // a step that the workflow returned without waiting for
}

// A call is the history of one step.
type call struct {
	key             sim.Key
	line            Place
	source          string // the text of that line
	isWait, isSleep bool
	until           time.Time // when the wait was to end
	event           string    // the event that it waits for
	attempts        int
	saved           *tracer.Event
	overruled       *tracer.Event // its function's outcome, if the script replaced that
	prints          string
	old             bool // it was saved before a deploy
	inFirstProcess  bool // it was saved before any kill
}

// A stepRequest is one run's lookup of a step in the memo.
type stepRequest struct {
	key      sim.Key
	line     Place
	inBranch bool // it is in a parallel branch, so its order may vary
	invoker  sim.Key
}

// An effect is one call of an outside service.
type effect struct {
	tracer.Event
	attempt int // of its step or, outside a step, the number of the run
}

func keyOf(e tracer.Event) sim.Key { return sim.Key{ID: e.Step, Repeat: e.Repeat} }

// name returns the step's name in an action.
func (c *call) name() string { return fmt.Sprint(c.key.ID, "#", c.key.Repeat+1) }

// actualOutcome returns what the step's function returned, even if a script replaced it.
func (c *call) actualOutcome() *tracer.Event { return cmp.Or(c.overruled, c.saved) }

// A traceReader builds an execution from events.
type traceReader struct {
	*execution
	saves      hash.Hash
	batch      []*call
	executing  map[*call]bool
	root       int     // the first goroutine of the current run
	invoker    sim.Key // the step that invoked the current run's function
	processes  int
	isDown     bool // it was killed, and has not been entered since
	progressed int  // when the last progress was made, in microseconds
	returned   bool
	succeeded  bool          // the run returned without an error
	moves      string        // of the clock, since the last save
	parks      bool          // the interrupt is park, so a run that returns has not waited for any new step
	inBranch   *tracer.Event // the run's first new step on another goroutine
}

func read(session *lab.Session, trial Trial) *execution {
	trace := session.Trace()
	r := traceReader{
		execution: &execution{
			trial: trial, trace: trace, script: session.Script(), isGo: trace.Header.Language == "go", notWorkflow: trace.Header.Interrupt == "",
			byKey: map[sim.Key]*call{}, cameAfter: map[Place]Place{},
			outcome: trace.Summary.Outcome, cause: trace.Summary.Cause, result: trace.Summary.Result,
			sources: map[string][]string{"": linesOf(trace.Header.Source)}, isInngest: session.IsInngest(),
		},
		parks: trace.Header.Interrupt == "park", saves: sha256.New(), executing: map[*call]bool{},
	}
	r.now, _ = session.Clock()
	for _, e := range trace.All() {
		r.note(e)
		if r.isGo && r.parks && r.succeeded { // a goroutine may reach its step after the return
			r.unawaited = cmp.Or(r.unawaited, r.inBranch)
		}
	}
	r.digest = string(r.saves.Sum(nil))
	return r.execution
}

func (r *traceReader) note(e tracer.Event) {
	if lab.IsProgress(e.Kind) || e.Kind == tracer.Return {
		if e.Kind != tracer.Enter {
			r.longestGap = max(r.longestGap, r.sinceProgress(e))
		}
		r.progressed = e.Micros
	}
	c := r.byKey[keyOf(e)]
	switch e.Kind {
	case tracer.Enter:
		r.entered, r.isDown = true, false
		r.root, r.invoker, r.inBranch, r.succeeded = e.Goroutine, keyOf(e), nil, false
		r.lastRun = slices.DeleteFunc(r.lastRun, func(a stepRequest) bool { return a.invoker == r.invoker })
		r.batch, r.endLine, r.reentered = nil, Place{}, r.returned
		clear(r.executing)
	case tracer.MemoHit, tracer.MemoMiss:
		r.noteLookup(e, r.callFor(e))
	case tracer.StepRun:
		if c.attempts++; len(r.batch) > 1 {
			r.batches = append(r.batches, r.batch)
		}
		r.batch, r.executing[c] = nil, true
	case tracer.Wait, tracer.Woke:
		if c = r.callFor(e); e.Kind == tracer.Wait && e.State == tracer.StateEvent {
			c.event = e.Awaited()
		}
		if c.isWait, c.isSleep = true, c.isSleep || e.State == tracer.StateSleep; e.Kind == tracer.Wait {
			c.until, _ = time.Parse(time.RFC3339, e.Text) // the engine wrote it
		}
	case tracer.Overruled:
		c.overruled = new(e)
	case tracer.MemoSave:
		c = r.callFor(e)
		c.saved, c.inFirstProcess = new(e), r.processes == 0
		delete(r.executing, c)
		r.batch = slices.DeleteFunc(r.batch, func(found *call) bool { return found == c }) // a given result has no attempt
		_, _ = fmt.Fprintf(r.saves, "%s%q %d %q %q;", r.moves, e.Step, e.Repeat, e.Value, e.Text)
		r.moves = ""
	case tracer.Clock:
		r.moves, r.downtime = r.moves+e.Value+" ", r.downtime || r.isDown
	case tracer.Print:
		if len(r.executing) == 1 {
			for c := range r.executing {
				c.prints += e.Text[:min(len(e.Text), max(1024-len(c.prints), 0))]
			}
		}
	case tracer.Effect:
		done := effect{Event: e, attempt: e.Run}
		if c != nil && e.Step != "" {
			done.attempt = c.attempts
		}
		r.effects = append(r.effects, done)
	case tracer.Request:
		r.requests = append(r.requests, e)
	case tracer.Stop:
		r.limit, r.endLine, r.finalGap = e.Code, lineOf(e), r.sinceProgress(e)
	case tracer.Warning:
		r.warnings = append(r.warnings, e)
	case tracer.Return, tracer.Crash:
		r.returned = e.Kind == tracer.Return && e.Code == "" && e.Function == ""
		r.succeeded = r.returned && e.State != tracer.StateError
		r.endLine, r.crash, r.isDown = lineOf(e), e.Code, e.Code == tracer.CodeKilled
		r.killed = r.killed || r.isDown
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

func (r *traceReader) sinceProgress(e tracer.Event) time.Duration {
	return time.Duration(e.Micros-r.progressed) * time.Microsecond
}

func (r *traceReader) noteLookup(e tracer.Event, c *call) {
	if len(r.lastRun) == 0 {
		r.cameAfter[lineOf(e)] = Place{}
	} else if _, known := r.cameAfter[lineOf(e)]; !known {
		r.cameAfter[lineOf(e)] = r.lastRun[len(r.lastRun)-1].line
	}
	r.lastRun = append(r.lastRun, stepRequest{c.key, lineOf(e), e.Goroutine != r.root || e.State == tracer.StateUnordered, r.invoker})
	if e.Kind == tracer.MemoMiss {
		if r.batch = append(r.batch, c); e.Goroutine != r.root && r.inBranch == nil {
			r.inBranch = new(e)
		}
	}
}

func (r *traceReader) callFor(e tracer.Event) *call {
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

// nameOf is [call.name] without the number, unless the ID is used more than once.
func (x *execution) nameOf(c *call) string {
	if c.key.Repeat == 0 && x.byKey[sim.Key{ID: c.key.ID, Repeat: 1}] == nil {
		return c.key.ID
	}
	return c.name()
}

func (x *execution) isUnfinished() bool {
	return x.outcome == tracer.Waiting || x.crash == tracer.CodeKilled
}

// failures returns the steps that failed on every attempt.
func (x *execution) failures() []*call {
	return slices.DeleteFunc(slices.Clone(x.calls), func(c *call) bool { return c.saved == nil || c.saved.State != tracer.StateError })
}

// lastKeys returns the steps that the last run called.
func (x *execution) lastKeys() map[sim.Key]bool {
	keys := map[sim.Key]bool{}
	for _, request := range x.lastRun {
		keys[request.key] = true
	}
	return keys
}

// warning returns the index of the first warning with a code, or -1.
func (x *execution) warning(code tracer.Code) int {
	return slices.IndexFunc(x.warnings, func(w tracer.Event) bool { return w.Code == code })
}
