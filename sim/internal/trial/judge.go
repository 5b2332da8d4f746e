package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"reentry/tracer"
)

// A Judge records what an engine does to the workflow and the memo. At the engine's
// first bug it records a stop, whose text says what to fix, and then nothing more.
type Judge struct {
	plan   Plan
	record func(tracer.Event)
	where  func() (line, goroutine int) // of the caller, in the engine's file

	mu              sync.Mutex
	line, goroutine int // of the caller that holds mu

	bug        error
	failed     chan struct{}
	runs       int
	earlier    int  // the runs from before the engine was last called
	progressed bool // a step has run since the last entry
	finished   bool // a run has returned with every result, since the engine was called
	pausedRun  int  // the one that waited for a timer, or [tracer.NoRun]
	calls      []*Call
	ran        map[Step]*Call // the call that ran each step's function
	memo       map[string]Step
	requests   int
}

// NewJudge returns the judge of one trial.
func NewJudge(plan Plan, record func(tracer.Event), where func() (line, goroutine int)) *Judge {
	return &Judge{
		plan: plan, record: record, where: where, failed: make(chan struct{}), progressed: true, pausedRun: tracer.NoRun,
		ran: map[Step]*Call{}, memo: map[string]Step{},
	}
}

// Err returns the engine's bug, if it has found one.
func (j *Judge) Err() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.bug
}

// lock also notes where the caller is.
func (j *Judge) lock() (unlock func()) {
	line, goroutine := j.where()
	j.mu.Lock()
	j.line, j.goroutine = line, goroutine
	return j.mu.Unlock
}

func (j *Judge) emit(e tracer.Event) {
	if j.bug == nil {
		j.record(e)
	}
}

// failf ends the trial, unless an earlier bug has.
func (j *Judge) failf(line int, format string, a ...any) {
	if j.bug == nil {
		j.bug = fmt.Errorf(format, a...)
		j.record(tracer.Event{Kind: tracer.Stop, Code: tracer.CodeEngine, Run: j.runs - 1, Line: line, Text: j.bug.Error()})
		close(j.failed)
	}
}

// Enter notes that the workflow was called, and returns the number of the run.
func (j *Judge) Enter() (run int) {
	defer j.lock()()
	for _, c := range j.calls {
		if c.isOpen() { // the engine has moved on from it
			c.stop(blocked, c.line)
		}
	}
	switch {
	case j.paused(): // an engine may replay instead of waiting
		j.finished = false
	case j.finished:
		j.failf(j.line, "The workflow had returned, and the engine entered it again. The loop should end there.")
	case !j.progressed:
		j.failf(j.line, "The engine entered the workflow again with no step run since the last time, so it would loop forever. Run the new step first.")
	}
	run, j.runs, j.progressed = j.runs, j.runs+1, false
	j.emit(tracer.Event{Kind: tracer.Enter, Run: run, Line: j.line, Goroutine: j.goroutine})
	return run
}

// Pause returns how long a run must wait for a timer after its last step. Only the first run to get there
// waits, to catch an engine that assumes a run with no new step has finished. A newer run cancels the wait.
func (j *Judge) Pause(run int) (wait time.Duration) {
	defer j.lock()()
	if j.plan.level >= overlaps && j.pausedRun == tracer.NoRun && !j.lostBranch(run) {
		j.pausedRun, wait = run, 100*time.Millisecond
	}
	return wait
}

// paused reports whether the latest run is the one that [Judge.Pause] delayed.
func (j *Judge) paused() bool { return j.runs > 0 && j.pausedRun == j.runs-1 }

// Return notes that a run reached the workflow's end.
func (j *Judge) Return(run int) {
	defer j.lock()()
	if !j.lostBranch(run) {
		j.finished = true
		j.emit(tracer.Event{Kind: tracer.Return, Run: run, Line: j.line, Goroutine: j.goroutine})
	}
}

// lostBranch reports whether a branch of the run was unwound, so that the rest of it continues without a result.
func (j *Judge) lostBranch(run int) bool {
	return slices.ContainsFunc(j.calls, func(c *Call) bool { return c.run == run && c.unwound })
}

// Still notes that no code of the workflow can continue. It returns the calls that
// this shows to be interrupted.
func (j *Judge) Still() (stopped []*Call) {
	defer j.lock()()
	for _, c := range j.calls {
		if c.isOpen() && j.ran[c.step] == nil {
			c.interrupt(blocked, c.line)
			stopped = append(stopped, c)
		}
	}
	return stopped
}

// Ended notes that the engine returned.
func (j *Judge) Ended() {
	defer j.lock()()
	switch last := len(j.calls) - 1; {
	case j.finished:
	case j.paused():
		j.failf(0, "The engine returned while the workflow was still waiting for a timer. A run that finds no new step may not have finished. Keep going until the workflow returns.")
	case j.runs == j.earlier || last < 0:
		j.failf(0, "The engine returned before the workflow had reached a step. Call the workflow, and wait for it.")
	case j.calls[last].stopped:
		j.failf(0, "The engine returned with the workflow stopped at %v. Enter it again, until it returns.", j.calls[last].step)
	default:
		j.failf(0, "The engine returned with the workflow still at %v. Wait for each run to return or stop, and enter again until one returns.", j.calls[last].step)
	}
	j.finished, j.progressed, j.earlier = false, true, j.runs
}

// Stuck notes that the engine neither returned nor can continue, for the reason given.
func (j *Judge) Stuck(line int, why string) {
	defer j.lock()()
	j.failf(line, "%s", why)
}

// Left notes what outlived the engine, as "2 goroutines", and how to fix that.
func (j *Judge) Left(line int, what, remedy string) {
	if j.plan.level >= tidy {
		j.Stuck(line, fmt.Sprintf("The engine has returned, and left %s. %s", what, remedy))
	}
}

func (j *Judge) isSaved(s Step) bool { return j.ran[s] != nil && j.ran[s].saved }

// request counts the engine's calls to its services, to catch an endless loop that makes no others.
func (j *Judge) request() {
	const most = 1000
	if j.paused() {
		return // an engine may poll while it waits
	}
	if j.requests++; j.requests > most {
		j.failf(j.line, "The engine keeps reaching this line without finishing, so it is in an endless loop.")
	}
}

// settled counts a call of Settle, and returns the latest run, or [tracer.NoRun] if the trial is over.
func (j *Judge) settled() (run int) {
	defer j.lock()()
	if j.request(); j.bug != nil {
		return tracer.NoRun
	}
	return j.runs - 1
}

// Load returns what the engine saved under a key.
func (j *Judge) Load(key string) (value int, found bool) {
	defer j.lock()()
	for _, c := range slices.Backward(j.calls) {
		if c.isOpen() && c.goroutine == j.goroutine {
			c.asked, c.line = key, j.line
			break
		}
	}
	j.request()
	s, found := j.memo[key]
	return s.Value, found
}

// Save keeps a value, given as text. The value identifies the step.
func (j *Judge) Save(key, value string) {
	defer j.lock()()
	for s, c := range j.ran {
		if !c.ended || strconv.Itoa(s.Value) != value {
			continue
		}
		if other, taken := j.memo[key]; taken && other != s {
			j.failf(j.line, "The result of %v was saved under the key %q, over that of %v. Each step needs a key of its own.", s, key, other)
		}
		if j.memo[key] = s; !c.saved {
			c.saved, c.key = true, key
			saved := c.event(tracer.MemoSave, j.line)
			saved.Goroutine, saved.Value = j.goroutine, value
			j.emit(saved)
		}
		j.request()
		return
	}
	j.failf(j.line, "The engine saved %s under the key %q, but no step has returned that. Save the function's result, once it has one.", value, key)
}

// blocked is the interrupt of a step that neither returns nor unwinds.
const blocked = "block"

// A Call is one time that the workflow called the engine's step. Whether it is
// a hit or a miss is recorded only when what the engine does next shows which.
type Call struct {
	judge                *Judge
	step                 Step
	run, line, goroutine int
	asked, key           string // the keys that the engine looked it up with, and saved it under

	late                       bool // it was made by a run that had lost a branch
	recorded                   bool // its hit or miss is in the trace
	ended, saved               bool // of its function, and that function's result
	answered, stopped, unwound bool
}

// Ask notes that a run is about to call the engine's step.
func (j *Judge) Ask(run int, s Step) *Call {
	defer j.lock()()
	c := &Call{judge: j, step: s, run: run, line: j.line, goroutine: j.goroutine, late: j.lostBranch(run)}
	j.calls = append(j.calls, c)
	return c
}

func (c *Call) isOpen() bool { return !c.answered && !c.stopped && !c.late }

func (c *Call) event(kind tracer.Kind, line int) tracer.Event {
	return tracer.Event{
		Kind: kind, Run: c.run, Step: c.step.ID, Repeat: c.step.Repeat, Line: cmp.Or(line, c.line), Goroutine: c.goroutine,
	}
}

// Event returns an event about the call, and whether the trace has the call at all.
func (c *Call) Event(kind tracer.Kind) (e tracer.Event, recorded bool) {
	c.judge.mu.Lock()
	defer c.judge.mu.Unlock()
	return c.event(kind, 0), c.recorded && c.judge.bug == nil
}

// Finalized records that the call's promise was collected. Any goroutine may call it.
func (c *Call) Finalized(recorder *tracer.Recorder) {
	if e, recorded := c.Event(tracer.Finalized); recorded {
		recorder.Emit(e)
	}
}

func (c *Call) record(kind tracer.Kind) {
	if !c.recorded {
		c.recorded = true
		c.judge.emit(c.event(kind, 0))
	}
}

func (c *Call) interrupt(how string, line int) {
	c.stopped = true
	c.record(tracer.MemoMiss)
	e := c.event(tracer.Interrupt, line)
	e.State = tracer.State(how)
	c.judge.emit(e)
}

// stop notes that the call does not return, which is right only for a new step.
func (c *Call) stop(how string, line int) {
	if !c.recorded && c.judge.isSaved(c.step) {
		c.ignoredMemo(line, "The memo has %d for %v, and the engine stopped the run there. %s")
	}
	c.interrupt(how, line)
}

// ignoredMemo is the bug of treating a saved step as a new one. The template takes the result, the step and advice.
func (c *Call) ignoredMemo(line int, template string) {
	advice := "Look in the memo first, and return what it has."
	switch key := c.judge.ran[c.step].key; {
	case c.asked != "" && c.asked != key:
		advice = fmt.Sprintf("It was saved as %q and looked up as %q: every run must make the same keys.", key, c.asked)
	case c.asked != "" && c.step.Value == 0:
		advice = "That is a result too: check whether the key exists, and don't test its value."
	case c.asked != "":
		advice = "When the memo has the key, return what it holds."
	}
	c.judge.failf(line, template, c.step.Value, c.step, advice)
}

// Began notes that the step's function was called.
func (c *Call) Began() {
	j := c.judge
	defer j.lock()()
	switch {
	case j.isSaved(c.step):
		c.ignoredMemo(j.line, "The memo has %d for %v, and the engine ran it again. %s")
	case j.ran[c.step] != nil:
		j.failf(j.line, "Step %v ran a second time, because its result was never saved. Save it as soon as the function returns.", c.step)
	case c.late:
		j.failf(j.line, "Step %v ran after another branch of its run was stopped without a result. Don't accept steps from a run that is over.", c.step)
	}
	c.record(tracer.MemoMiss)
	j.progressed, j.ran[c.step] = true, c
	e := c.event(tracer.StepRun, j.line)
	e.Goroutine, e.Count = j.goroutine, 1
	j.emit(e)
}

// Ended notes that the step's function is about to return. One that has parallel
// steps beside it must first give them time to begin.
func (c *Call) Ended() {
	j := c.judge
	defer j.lock()()
	stage := j.plan.Stages[slices.IndexFunc(j.plan.Stages, func(stage []Step) bool { return slices.Contains(stage, c.step) })]
	for _, beside := range stage {
		if j.ran[beside] == nil {
			j.failf(j.line, "Step %v finished before %v had started, though they are parallel. Find every new step of a run, start them all, and only then wait.", c.step, beside)
		}
	}
	c.ended = true
}

// Answered notes that the engine's step returned a value, given as text.
func (c *Call) Answered(value string) {
	j := c.judge
	defer j.lock()()
	c.answered = true
	switch first := j.plan.Stages[0][0]; {
	case c.step.Repeat > 0 && value == strconv.Itoa(first.Value):
		j.failf(c.line, "The workflow called %v a second time, and got %s, the first one's result. Add a count to the key, so that each call has its own.", first, value)
	case j.ran[c.step] == nil:
		j.failf(c.line, "Step %v returned %s, and its function has never run. The workflow would continue with a made-up result.", c.step, value)
	case value != strconv.Itoa(c.step.Value):
		j.failf(c.line, "Step %v returned %s to the workflow, but its function returned %d.", c.step, value, c.step.Value)
	case !j.isSaved(c.step):
		j.failf(c.line, "Step %v returned a result that is not in the memo, so a crash would lose it. Save it first.", c.step)
	case c.recorded && j.plan.level >= replays:
		j.failf(c.line, "Run %d continued past the new step %v. A run must end there, and the next one get the result from the memo.", c.run, c.step)
	}
	c.record(tracer.MemoHit)
}

// Unwound notes that the engine's step is unwinding the workflow, by "panic" or "goexit".
func (c *Call) Unwound(how string) {
	defer c.judge.lock()()
	if c.unwound = true; c.isOpen() {
		c.stop(how, c.judge.line)
	}
}

// Caught notes that the workflow's own "recover" or "catch" caught what the step threw.
func (c *Call) Caught(by, thrown string) {
	defer c.judge.lock()()
	c.judge.failf(cmp.Or(c.judge.line, c.line), "The workflow's own %s caught %s at %v, and would continue with no result. Stop the run in a way that it can't catch.", by, thrown, c.step)
}
