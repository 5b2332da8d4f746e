package goja

import (
	"fmt"
	"runtime"
	"weak"

	"github.com/dop251/goja"

	"reentry/sim"
	"reentry/sim/internal/async"
	"reentry/sim/internal/trial"
	"reentry/tracer"
)

// An engineTrial runs a workflow on the file's own engine, and reports what happens to a
// judge. It uses the driver only for the event loop and the search for holders.
type engineTrial struct {
	*driver
	plan     trial.Plan
	judge    *trial.Judge
	promises []awaited
}

// An awaited promise is the workflow's own, for one call of the engine's step.
type awaited struct {
	call    *trial.Call
	promise weak.Pointer[goja.Object]
}

func (d *driver) tryEngine() (tracer.Outcome, error) {
	plan, err := trial.Draw(d.opts.World.Input, d.opts.Seed)
	if err != nil {
		return tracer.Stopped, err
	}
	t := &engineTrial{driver: d, plan: plan}
	record := func(e tracer.Event) {
		if d.emit(e); e.Kind == tracer.Stop { // the engine has a bug
			d.Halt(async.Crash{})
		}
	}
	t.judge = trial.NewJudge(plan, record, func() (line, _ int) { return d.line(), 0 })
	defer d.stopTimers()
	if outcome, err := d.enter(t.drive); err != nil {
		return outcome, err
	}
	if t.judge.Err() == nil {
		t.reportLeaks()
	}
	if err := t.judge.Err(); err != nil {
		return tracer.Stopped, err
	}
	return tracer.Completed, nil
}

func (t *engineTrial) drive() (tracer.Outcome, error) {
	t.guard(func() { t.install("trial") })
	t.workflow = t.evaluate()
	var ended *goja.Promise
	t.guard(func() {
		ended = asPromise(t.helpers.TryEngine(t.workflow, t.judgeNatives(), t.plan.Stages, t.plan.Starts(), t.plan.Catches()))
	})
	for t.Drain(); t.crash == nil && ended.State() == goja.PromiseStatePending; {
		for _, call := range t.judge.Still() {
			parked, _ := call.Event(tracer.Parked)
			parked.State = tracer.StateAwait
			t.emit(parked)
		}
		if !t.Turn() && t.crash == nil {
			t.judge.Stuck(t.lastLine, "The engine waits for a promise that nothing will settle. "+
				"A run that stops at a step never settles, so do not await the workflow: wait for a timer, and then look.")
			break
		}
	}
	if t.judge.Err() != nil {
		t.crash = nil // the judge has reported it
	}
	return tracer.Completed, nil
}

func (t *engineTrial) judgeNatives() natives {
	return natives{
		"ask":      t.ask,
		"load":     t.judge.Load,
		"save":     t.judge.Save,
		"pause":    func(run int) int64 { return t.judge.Pause(run).Milliseconds() },
		"returned": t.judge.Return,
		"ended":    t.judge.Ended,
		"enter": func() int {
			t.scope.run = newRun(t.judge.Enter())
			return t.scope.run.number
		},
	}
}

func (t *engineTrial) ask(run int, s trial.Step) natives {
	c := t.judge.Ask(run, s)
	return natives{
		"id":       s.ID,
		"value":    s.Value,
		"began":    c.Began,
		"ended":    c.Ended,
		"answered": c.Answered,
		"threw":    func() { c.Unwound(string(sim.Panic)) },
		"caught":   func(thrown string) { c.Caught("catch", "what was thrown ("+thrown+")") },
		"track": func(promise *goja.Object) {
			t.promises = append(t.promises, awaited{c, weak.Make(promise)})
			runtime.AddCleanup(promise, c.Finalized, t.recorder)
		},
	}
}

// reportLeaks forces a collection, and reports what holds the workflow's surviving promises.
func (t *engineTrial) reportLeaks() {
	t.collect()
	for _, a := range t.promises {
		if held, ok := a.call.Event(tracer.Held); ok && a.promise.Value() != nil {
			t.tracked = append(t.tracked, tracked{a.promise, held})
		}
	}
	if len(t.tracked) == 0 {
		return
	}
	if t.dropBallast(); t.opts.Holders {
		t.reportHolders()
	}
	t.judge.Left(0, fmt.Sprint(len(t.tracked), " of the workflow's promises uncollected"),
		"A reference to a pending promise keeps its whole run alive, so don't keep one.")
}
