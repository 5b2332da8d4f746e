package goja

import (
	"runtime"
	"time"
	"weak"

	"github.com/dop251/goja"

	"reentry/sim/internal/async"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A step is goja's side of one call of step.run, or of a sleep or a wait.
type step struct {
	async.Step
	d   *driver
	run *run
	fn  goja.Value // nil for a sleep or a wait

	promise   *stepPromise // nil in a generator, and once its run is closed
	heard     bool         // something awaits its promise, or has a callback on it
	awaitedAt *awaitSite   // if the first to do so was an await
	waiter    *activation  // that await's function, or else the one that asked; nil with no inspector

	awaits awaits // in its function
}

// A stepPromise is what an async workflow gets for a step.
type stepPromise struct {
	*goja.Promise
	object          *goja.Object
	resolve, reject func(any) error // as goja makes them
	answer          goja.Value      // the result or the error, until its turn comes
}

func (d *driver) newStep() *step {
	s := &step{d: d}
	s.Handle = s
	return s
}

func (d *driver) installStepAPI() {
	d.define(d.node, "effect", func(call goja.FunctionCall) goja.Value {
		at := replay.Call{Run: d.scope.run.number, Line: d.line()}
		if s := d.scope.step; s != nil {
			at.Key = s.Key
		}
		d.engine.Effect(&at, replay.Entry{Name: call.Argument(0).String(), Key: call.Argument(1).String()})
		return nil
	})
	d.install("workflow")
	if d.opts.Random != nil {
		d.vm.SetRandSource(d.opts.Random)
	}
	if d.opts.Offline {
		d.define(d.node, "request", func(call goja.FunctionCall) goja.Value {
			d.emit(tracer.Event{Kind: tracer.Request, Run: d.scope.run.number, Line: d.line(), Text: call.Argument(0).String()})
			return nil
		})
		d.install("offline")
	}
}

// stepObject returns the workflow's argument, whose methods return what answer does.
func (d *driver) stepObject(r *run, answer func(*step) goja.Value) goja.Value {
	ask := func(s *step) goja.Value {
		s.run, s.Run, s.Line = r, r.number, d.line()
		s.waiter = d.inspector.current()
		if d.scope.step != nil {
			panic(d.newError(d.engine.RefuseNested(&s.Call).Error()))
		}
		return answer(s)
	}
	r.runMethod = d.function(func(call goja.FunctionCall) goja.Value {
		return ask(d.stepToRun(call.Argument(0), call.Argument(1)))
	})
	wait := d.function(func(call goja.FunctionCall) goja.Value {
		s := d.newStep()
		s.Key.ID, s.Wait = call.Argument(0).String(), &replay.Wait{Length: milliseconds(call.Argument(1)), Event: call.Argument(2).String()}
		return ask(s)
	})
	return d.call(d.helpers.NewStepObject, r.runMethod, wait, d.vm.ToValue(string(d.opts.World.Input)))
}

// stepToRun reads the arguments of step.run. The usual ones need no call into JavaScript.
func (d *driver) stepToRun(id, fn goja.Value) *step {
	s := d.newStep()
	s.fn = fn
	if _, ok := goja.AssertFunction(fn); !ok || !goja.IsString(id) || id.String() == "" {
		options := d.call(d.helpers.RunOptions, id, fn).ToObject(d.vm)
		id = options.Get("id")
		s.Retry = replay.Retry{Attempts: int(options.Get("retries").ToInteger()) + 1, Backoff: milliseconds(options.Get("backoff"))}
	}
	s.Key.ID = id.String()
	return s
}

func milliseconds(v goja.Value) time.Duration {
	return time.Duration(v.ToInteger()) * time.Millisecond
}

// promiseFor returns what an async workflow gets for a step.
func (d *driver) promiseFor(s *step) goja.Value {
	r, p := s.run, &stepPromise{}
	p.Promise, p.resolve, p.reject = d.vm.NewPromise()
	p.object = d.vm.ToValue(p.Promise).ToObject(d.vm)
	if r.Over() {
		return p.object
	}
	s.promise, r.outstanding[p.object] = p, s
	if r.thrown != nil && !r.Admit(&s.Step, d.prog.inFinally(d.vm.CaptureCallStack(0, nil))) {
		return p.object
	}
	if r.Ask(&s.Step); s.Finished() {
		p.answer = d.answerOf(s) // now, so that an error has the step in its stack
	}
	d.watchCollection(s, p.object)
	return p.object
}

func (s *step) Attempt() {
	d := s.d
	d.within(scope{run: s.run, step: s}, func() {
		d.settle(func() goja.Value { return d.call(s.fn) }, func(result goja.Value, threw bool) {
			if s.run.Attempted(&s.Step, d.encode(s, result, threw)); s.Finished() {
				s.fn = nil // a closure holds the variables of its run
			}
		})
	})
}

func (s *step) Settle() {
	d, p := s.d, s.promise
	if site := s.awaitedAt; site != nil {
		d.micro.expected = &task{text: site.text, line: site.Line}
	}
	if s.heard {
		delete(s.run.outstanding, p.object)
	}
	d.guard(func() {
		if p.answer == nil {
			p.answer = d.answerOf(s)
		}
		if s.Throws() {
			s.reject(p.answer)
		} else {
			check(p.resolve(p.answer))
		}
	})
	d.Drain()
}

func (s *step) Throw() {
	s.d.guard(func() {
		if s.run.thrown == nil {
			s.run.thrown = s.d.call(s.d.helpers.NewInterrupt)
		}
		s.reject(s.run.thrown)
	})
}

func (s *step) reject(reason goja.Value) {
	check(s.promise.reject(reason))
	s.d.markHandled(s.promise.Promise) // the workflow may await it later, or be interrupted first
}

func (s *step) EmitSuspended(e tracer.Event) {
	if in := s.d.inspector; in.active() {
		in.give(&e, append(s.waiter.suspended(), s.run.yields.outside(nil)...))
	}
	s.d.emit(e)
}

// watchCollection arranges for an event when the promise of s is collected, or is found to be held.
func (d *driver) watchCollection(s *step, promise *goja.Object) {
	if d.opts.Collects() {
		// SetFinalizer would never fire: a goja object points to itself.
		runtime.AddCleanup(promise, d.finalized, promiseName{s.Key, s.Run, s.Line})
		if d.opts.Holders {
			d.tracked = append(d.tracked, tracked{weak.Make(promise), s.Event(tracer.Held)})
		}
	}
}

// A promiseName is all that is kept about a step until its promise is collected.
type promiseName struct {
	key       replay.Key
	run, line int
}

// finalizer returns a cleanup that refers to nothing in the runtime.
func finalizer(recorder *tracer.Recorder) func(promiseName) {
	return func(p promiseName) {
		recorder.Emit(tracer.Event{Kind: tracer.Finalized, Run: p.run, Step: p.key.ID, Repeat: p.key.Repeat, Line: p.line})
	}
}
