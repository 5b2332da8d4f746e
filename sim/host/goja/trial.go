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
	t.judge = trial.NewJudge(plan, d.emit, func() (line, _ int) { return d.line(), 0 })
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
	ids := make([][]string, len(t.plan.Stages))
	for i, stage := range t.plan.Stages {
		for _, s := range stage {
			ids[i] = append(ids[i], s.ID)
		}
	}
	t.guard(func() { t.install("trial") })
	t.workflow = t.evaluate()
	var ended *goja.Promise
	t.guard(func() {
		ended = asPromise(t.call(t.node.Get("tryEngine"), t.workflow, t.judgeObject(),
			t.vm.ToValue(ids), t.vm.ToValue(t.plan.Starts()), t.vm.ToValue(t.plan.Catches())))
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

// define gives the harness in node/trial.js a function that ends the program once the judge has found a bug in the engine.
func (t *engineTrial) define(object *goja.Object, name string, fn native) {
	t.host.define(object, name, func(call goja.FunctionCall) goja.Value {
		result := fn(call)
		if t.judge.Err() != nil {
			t.Halt(async.Crash{})
		}
		return result
	})
}

// notify defines a function that returns nothing, and takes its arguments as text.
func (t *engineTrial) notify(object *goja.Object, name string, fn func(first, second string)) {
	t.define(object, name, func(call goja.FunctionCall) goja.Value {
		fn(call.Argument(0).String(), call.Argument(1).String())
		return nil
	})
}

func (t *engineTrial) judgeObject() goja.Value {
	number := func(call goja.FunctionCall, i int) int { return int(call.Argument(i).ToInteger()) }
	judge := t.vm.NewObject()
	t.define(judge, "enter", func(goja.FunctionCall) goja.Value {
		run := t.judge.Enter()
		t.scope.run = newRun(run)
		return t.vm.ToValue(run)
	})
	t.define(judge, "ask", func(call goja.FunctionCall) goja.Value {
		return t.callObject(number(call, 0), t.plan.Stages[number(call, 1)][number(call, 2)])
	})
	t.define(judge, "load", func(call goja.FunctionCall) goja.Value {
		value, found := t.judge.Load(call.Argument(0).String())
		return t.vm.NewArray(value, found)
	})
	t.define(judge, "pause", func(call goja.FunctionCall) goja.Value {
		return t.vm.ToValue(t.judge.Pause(number(call, 0)).Milliseconds())
	})
	t.define(judge, "returned", func(call goja.FunctionCall) goja.Value {
		t.judge.Return(number(call, 0))
		return nil
	})
	t.notify(judge, "save", t.judge.Save)
	t.notify(judge, "ended", func(_, _ string) { t.judge.Ended() })
	return judge
}

func (t *engineTrial) callObject(run int, s trial.Step) goja.Value {
	c, object := t.judge.Ask(run, s), t.vm.NewObject()
	check(object.Set("value", s.Value))
	t.define(object, "track", func(call goja.FunctionCall) goja.Value {
		promise := call.Argument(0).ToObject(t.vm)
		t.promises = append(t.promises, awaited{c, weak.Make(promise)})
		runtime.AddCleanup(promise, func(r *tracer.Recorder) { c.Finalized(r) }, t.recorder)
		return nil
	})
	t.notify(object, "began", func(_, _ string) { c.Began() })
	t.notify(object, "ended", func(_, _ string) { c.Ended() })
	t.notify(object, "answered", func(value, _ string) { c.Answered(value) })
	t.notify(object, "threw", func(_, _ string) { c.Unwound(string(sim.Panic)) })
	t.notify(object, "caught", func(thrown, _ string) { c.Caught("catch", "what was thrown ("+thrown+")") })
	return object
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
	if t.ballast = nil; t.opts.Holders {
		t.reportHolders()
	}
	t.judge.Left(0, fmt.Sprint(len(t.tracked), " of the workflow's promises uncollected"),
		"A reference to a pending promise keeps its whole run alive, so don't keep one.")
}
