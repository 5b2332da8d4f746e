package goja

import (
	"cmp"

	"github.com/dop251/goja"

	"reentry/sim"
	"reentry/sim/internal/async"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A driver is the [async.Host] for goja.
type driver struct {
	*host
	engine   *replay.Engine
	workflow goja.Value

	decoded  map[replay.Key]goja.Value // the saved results that are not objects
	thrownAs map[replay.Key][]string   // the classes of what each step threw in this process
	tracked  []tracked
}

func newDriver(h *host) *driver {
	return &driver{
		host: h, engine: async.NewEngine(h.opts.Options, h.emit),
		decoded: map[replay.Key]goja.Value{}, thrownAs: map[replay.Key][]string{},
	}
}

func (d *driver) drive() (tracer.Outcome, error) {
	d.load()
	scheduler := async.Scheduler{Options: d.opts.Options, Host: d, Engine: d.engine, Hints: d.prog.Hints, Returned: d.opts.Returned}
	outcome, err := scheduler.Execute()
	if status, ended := map[tracer.Outcome]int{tracer.Completed: 0, tracer.Failed: 1}[outcome]; ended {
		d.guard(func() { d.helpers.Exiting(status) })
	}
	return outcome, err
}

// load evaluates the file, once for all runs, and finds its workflow.
func (d *driver) load() {
	d.guard(func() {
		d.installStepAPI()
		d.watchPromises()
		d.watchInstanceof()
	})
	d.workflow = d.evaluate()
	if evaluation := asPromise(d.workflow); evaluation != nil {
		for evaluation.State() == goja.PromiseStatePending && d.crash == nil {
			if !d.Turn() {
				d.topLevelDeadlock()
			}
		}
		d.workflow = evaluation.Result()
	}
}

func (d *driver) Enter(scheduled *async.Run) {
	r := newRun(scheduled.Number)
	r.Run, d.scope = scheduled, scope{run: r}
	if d.opts.Interrupt == sim.Channel {
		d.enterGenerator(r)
	} else {
		d.settle(
			func() goja.Value { return d.call(d.workflow, d.stepObject(r, d.promiseFor)) },
			func(result goja.Value, threw bool) { d.returned(r, result, threw) },
		)
	}
	d.Drain()
}

func (d *driver) Leave() {
	r := d.scope.run
	for _, s := range r.outstanding {
		s.promise, s.fn = nil, nil
	}
	clear(r.outstanding)
	clear(r.failures)
	clear(r.uncaught)
	r.contests = nil
	d.flushOutput()
}

func (d *driver) AwaitLines(s *async.Step) []int {
	if s == nil {
		return d.scope.run.awaits.lines()
	}
	return s.Handle.(*step).awaits.lines()
}

// settle calls fn, and then ended with what it returns or throws, after
// waiting for that if it is a promise.
func (d *driver) settle(fn func() goja.Value, ended func(result goja.Value, threw bool)) {
	d.inspector.resume(nil) // the driver is the caller
	var result goja.Value
	if thrown := d.try(func() { result = fn() }); thrown != nil {
		d.guard(func() { ended(thrown.Value(), true) })
		return
	}
	callback := func(threw bool) goja.Value {
		return d.function(func(call goja.FunctionCall) goja.Value {
			d.guard(func() { ended(call.Argument(0), threw) })
			return nil
		})
	}
	d.guard(func() { d.helpers.WhenSettled(result, callback(false), callback(true)) })
}

func (d *driver) returned(r *run, value goja.Value, threw bool) {
	result := async.Result{Threw: threw, IsInterrupt: r.isInterrupt(value)}
	switch {
	case r.Over() || result.IsInterrupt: // another run will give the result
	case threw:
		// A step's error has a place only in a replay, which makes it anew.
		result.Message = d.helpers.Message(value)
		if object, _ := value.(*goja.Object); r.failures[object] == nil {
			result.Message += d.helpers.ImportedPlace(value)
		}
		result.At.Line = cmp.Or(d.helpers.ErrorLine(value), d.lastLine)
	default:
		result.JSON = d.helpers.Preview(value)
	}
	r.Return(result)
}

// enterGenerator starts a generator workflow, whose steps are plain objects that it yields.
func (d *driver) enterGenerator(r *run) {
	describe := func(s *step) goja.Value {
		object := d.vm.NewObject()
		check(object.Set("id", s.Key.ID))
		r.outstanding[object] = s
		return object
	}
	if thrown := d.try(func() { d.iterate(r, d.call(d.workflow, d.stepObject(r, describe))) }); thrown != nil {
		d.guard(func() { d.returned(r, thrown.Value(), true) })
	}
}

// iterate answers a generator from the memo until it returns, or yields a step
// that has not finished.
func (d *driver) iterate(r *run, generator goja.Value) {
	method, answer := "next", goja.Undefined()
	for {
		item := d.callOn(generator, generator.ToObject(d.vm).Get(method), answer).ToObject(d.vm)
		if item.Get("done").ToBoolean() {
			d.returned(r, item.Get("value"), false)
			return
		}
		object, _ := item.Get("value").(*goja.Object)
		s := r.outstanding[object]
		if s == nil {
			d.fail(tracer.CodeUnsupported, d.lastLine, "yielding anything but one step is not supported: a generator must yield its steps one at a time")
			return
		}
		delete(r.outstanding, object)
		finished := r.LookUp(&s.Step)
		if d.watchCollection(s, object); !finished {
			r.Ask(&s.Step)
			return
		}
		r.Take(&s.Step)
		if method, answer = "next", d.answerOf(s); s.Throws() {
			method = "throw"
		}
	}
}
