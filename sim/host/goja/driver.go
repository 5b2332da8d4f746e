package goja

import (
	"cmp"
	"errors"
	"slices"

	"github.com/dop251/goja"

	"reentry/sim/internal/replay"
	"reentry/sim/js"
	"reentry/tracer"
)

// A driver enters a workflow again and again, until it returns or must wait.
// The rules are the engine's: the driver only turns them into promises.
type driver struct {
	*host
	engine    *replay.Engine
	opts      js.Options
	workflow  goja.Value
	finalized func(promiseName)

	decoded  map[replay.Key]goja.Value // saved results, of which the program gets copies
	thrownAs map[replay.Key][]string   // the classes of what each step threw in this process
	tracked  []tracked
}

func newDriver(h *host, opts js.Options) *driver {
	d := &driver{host: h, opts: opts, decoded: map[replay.Key]goja.Value{}, thrownAs: map[replay.Key][]string{}}
	d.engine = replay.New(replay.Config{
		Memo: opts.Memo, Now: opts.Clock.Now, Inbox: opts.Inbox, World: opts.World, Fault: opts.Fault, Observe: h.emit,
	})
	h.watcher, d.finalized = d, finalizer(h.recorder)
	return d
}

func (d *driver) drive() (tracer.Outcome, error) {
	d.load()
	for number := 0; d.crash == nil; number++ {
		r := newRun(number)
		r.replay = d.engine.Enter(number)
		d.scope = scope{run: r}
		d.emit(tracer.Event{Kind: tracer.Enter, Run: number, Line: d.prog.workflowLine})
		finished := d.runOnce(r)
		r.close()
		d.flushOutput()
		switch waiting := r.replay.Waiting(); {
		case d.crash != nil:
		case finished:
			return d.finish(r)
		case waiting != nil:
			return tracer.Waiting, waiting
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
	case none:
		return d.runStraight(r)
	case channel:
		return d.runGenerator(r)
	default:
		return d.runParking(r)
	}
}

// load evaluates the file, once for all runs, and finds its workflow.
func (d *driver) load() {
	d.guard(func() {
		d.installStepAPI()
		d.installShortcut()
		d.watchPromises()
		d.watchInstanceof()
	})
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
	r := d.scope.run
	for d.drain(); d.crash == nil; {
		if r.result != nil && !r.judged {
			r.judged = true
			d.warnOfUnawaited(r)
		}
		switch {
		case len(r.ready) > 0:
			d.handOver(shift(&r.ready))
			d.drain()
		case done():
			return true
		case !d.turn():
			return false
		}
	}
	return true
}

// awaitRun waits until r has returned, has found a new step, or can only wait, as
// it may for calls that were begun earlier. It returns the calls that are to be
// begun, of which a run that has returned needs no sleep or wait.
func (d *driver) awaitRun(r *run, begun ...*step) []*step {
	stopped := func() bool {
		return r.result != nil || len(r.missed) > 0 || slices.ContainsFunc(begun, (*step).Finished) ||
			len(r.waits)+len(begun) > 0 && !d.awaitsTimer(r)
	}
	if !d.await(stopped) {
		d.deadlock("the workflow", r.awaits, d.prog.workflowLine)
	}
	unfinished := r.missed
	if r.result == nil {
		unfinished = append(unfinished, r.waits...)
	}
	r.missed, r.waits = nil, nil
	return unfinished
}

// settle calls fn, and then ended with what it returns or throws, after
// waiting for that if it is a promise.
func (d *driver) settle(fn func() goja.Value, ended func(result goja.Value, threw bool)) {
	if d.inspector.active() {
		d.inspector.resume(nil) // the driver is the caller
	}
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

func (d *driver) interrupt(s *step) {
	s.run.interrupted = s
	e := s.Event(tracer.Interrupt)
	e.State = tracer.State(d.opts.Interrupt)
	d.emitSuspended(s, e)
}

// finish records how the workflow ended.
func (d *driver) finish(r *run) (tracer.Outcome, error) {
	e := tracer.Event{Kind: tracer.Return, Run: r.number}
	d.guard(func() {
		if r.threw {
			e.State = tracer.StateError
			e.Text = d.call(d.helpers.Message, r.result).String() + d.call(d.helpers.ImportedPlace, r.result).String()
			e.Line = cmp.Or(d.errorLine(r.result), d.lastLine)
		} else if result := d.call(d.helpers.Preview, r.result).String(); result != "" {
			e.Value = tracer.Preview([]byte(result))
			if d.opts.Returned != nil {
				d.opts.Returned(tracer.JSON(result))
			}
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
