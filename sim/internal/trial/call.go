package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"reentry/tracer"
)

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
