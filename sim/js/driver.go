package js

import (
	"cmp"
	"errors"

	"github.com/dop251/goja"

	"reentry/sim"
	"reentry/tracer"
)

// A driver enters a workflow again and again, until it returns.
type driver struct {
	*host
	opts     Options
	workflow goja.Value
	warned   map[warning]bool
	decoded  map[sim.Key]goja.Value // saved results, of which the program gets copies
}

func newDriver(h *host, opts Options) *driver {
	return &driver{host: h, opts: opts, warned: map[warning]bool{}, decoded: map[sim.Key]goja.Value{}}
}

func (d *driver) drive() (tracer.Outcome, error) {
	defer d.stopTimers()
	d.load()
	for number := 0; d.crash == nil; number++ {
		r := newRun(number)
		d.scope = scope{run: r}
		d.emit(tracer.Event{Kind: tracer.Enter, Run: number, Line: d.prog.workflowLine})
		finished := d.runOnce(r)
		r.over = true
		clear(r.uncaught)
		d.flushOutput()
		switch {
		case d.crash != nil:
		case finished:
			return d.finish(r)
		case d.opts.Once:
			return "", nil
		}
	}
	return tracer.Crashed, d.crash
}

// runOnce makes a run, executes the steps that it finds, and reports whether
// the workflow is finished.
func (d *driver) runOnce(r *run) bool {
	switch d.opts.Interrupt {
	case throw:
		return d.runThrowing(r)
	case channel:
		return d.runGenerator(r)
	default:
		return d.runParking(r)
	}
}

// load evaluates the file, once for all runs, and finds its workflow.
func (d *driver) load() {
	d.workflow = d.evaluate()
	if evaluation := asPromise(d.workflow); evaluation != nil {
		if !d.await(func() bool { return evaluation.State() != goja.PromiseStatePending }) {
			d.deadlock("the top-level await", d.scope.run.awaits, d.lastLine)
		}
		d.workflow = evaluation.Result()
	}
}

// await turns the event loop until done, or until the program crashes. It
// reports false if the loop runs dry first.
func (d *driver) await(done func() bool) bool {
	d.drain()
	for d.crash == nil && !done() {
		if !d.turn() {
			return false
		}
	}
	return true
}

// awaitRun waits until r has returned or has found a new step.
func (d *driver) awaitRun(r *run) {
	if !d.await(r.settled) {
		d.deadlock("the workflow", r.awaits, d.prog.workflowLine)
	}
}

// settle calls fn, and then ended with what it returns or throws, after
// waiting for that if it is a promise.
func (d *driver) settle(fn func() goja.Value, ended func(result goja.Value, threw bool)) {
	var result goja.Value
	if thrown := d.attempt(func() { result = fn() }); thrown != nil {
		d.guard(func() { ended(thrown.Value(), true) })
		return
	}
	callback := func(threw bool) goja.Value {
		return d.function(func(call goja.FunctionCall) goja.Value {
			d.guard(func() { ended(call.Argument(0), threw) })
			return nil
		})
	}
	d.guard(func() { d.call(d.helpers.WhenSettled, result, callback(false), callback(true)) })
}

// start calls an async workflow.
func (d *driver) start(r *run) {
	d.settle(
		func() goja.Value { return d.call(d.workflow, d.stepObject(r, d.promiseFor)) },
		func(result goja.Value, threw bool) {
			r.result, r.threw = result, threw
			r.over = r.over || r.isInterrupt(result)
		},
	)
}

// promiseFor is step.run in an async workflow.
func (d *driver) promiseFor(s *step) goja.Value {
	promise, resolve, reject := d.vm.NewPromise()
	object := d.vm.ToValue(promise).ToObject(d.vm)
	fail := func(reason goja.Value) {
		check(reject(reason))
		d.markHandled(promise) // the run may be interrupted before it gets to await this one
	}
	if s.run.over {
		return object // the next run asks for it again
	}
	if s.run.thrown != nil && !d.allowAfterThrow(s) {
		fail(s.run.thrown)
		return object
	}
	switch record, saved := d.lookUp(s, object); {
	case saved && record.Failed:
		fail(d.newError(record.Error))
	case saved:
		check(resolve(d.decode(s.key, record)))
	case d.opts.Interrupt == throw:
		s.done = func() { fail(d.throwInterrupt(s)) }
	}
	return object
}

func (d *driver) newError(message string) goja.Value {
	return d.call(d.helpers.NewError, d.vm.ToValue(message))
}

func (d *driver) interrupt(s *step) {
	s.run.interrupted = s
	e := s.event(tracer.Interrupt)
	e.State = d.opts.Interrupt
	d.emit(e)
}

// finish records how the workflow ended.
func (d *driver) finish(r *run) (tracer.Outcome, error) {
	e := tracer.Event{Kind: tracer.Return, Run: r.number}
	d.guard(func() {
		if r.threw {
			e.State, e.Text = "error", d.call(d.helpers.Message, r.result).String()+d.call(d.helpers.ImportedPlace, r.result).String()
			e.Line = cmp.Or(d.errorLine(r.result), d.lastLine)
		} else {
			e.Value = tracer.Preview([]byte(d.call(d.helpers.Preview, r.result).String()))
		}
		d.emit(e)
	})
	status := 0
	if r.threw {
		status = 1
	}
	d.guard(func() { d.call(d.helpers.Exiting, d.vm.ToValue(status)) })
	if r.threw {
		return tracer.Failed, errors.New(e.Text)
	}
	return tracer.Completed, nil
}
