package goja

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"time"
	"weak"

	"github.com/dop251/goja"

	"reentry/sim/internal/async"
	"reentry/sim/internal/replay"
	"reentry/sim/mock"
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
	waiter    *activation  // that await's function, or else the one that asked; nil unless calls are followed

	awaits awaits // in its function
}

// A stepPromise is what an async workflow gets for a step.
type stepPromise struct {
	*goja.Promise
	object          *goja.Object
	resolve, reject func(any) error // as goja makes them
	answer          goja.Value      // the result or the error, until its turn comes
}

func (d *driver) installStepAPI() {
	here := func() *replay.Call {
		at := &replay.Call{Run: d.scope.run.number, Line: d.line()}
		if s := d.scope.step; s != nil {
			at.Key = s.Key
		}
		return at
	}
	d.provide(natives{
		"effect": func(name, key string) { d.engine.Effect(here(), replay.Entry{Name: name, Key: key}, "") },
		"request": func(method, url, body string, headers map[string]string) []any {
			response := d.opts.Service.Serve(d.engine, here(), mock.Request{Method: method, URL: url, Body: body, Headers: headers}, "{}", d.emit)
			return []any{response.Status, response.Body, response.Error}
		},
	})
	d.install("workflow")
	if d.opts.Random != nil {
		d.vm.SetRandSource(d.opts.Random)
	}
	if d.opts.Service != nil {
		d.install("offline")
	}
}

// stepObject returns the workflow's argument, whose methods return what answer does.
func (d *driver) stepObject(r *run, answer func(*step) goja.Value) goja.Value {
	ask := func(call replay.Call, fn goja.Value) goja.Value {
		s := &step{Step: async.Step{Call: call}, d: d, run: r, fn: fn, waiter: d.inspector.current()}
		s.Handle, s.Run, s.Line = s, r.number, d.line()
		if d.scope.step != nil {
			panic(d.helpers.NewError(d.engine.RefuseNested(&s.Call).Error()))
		}
		return answer(s)
	}
	r.runMethod = d.function(func(call goja.FunctionCall) goja.Value {
		return ask(d.callToRun(call.Argument(0), call.Argument(1)), call.Argument(1))
	})
	wait := func(id string, length goja.Value, event string) goja.Value {
		return ask(replay.Call{Key: replay.Key{ID: id}, Wait: &replay.Wait{Length: milliseconds(length), Event: event}}, nil)
	}
	return d.helpers.NewStepObject(r.runMethod, wait, string(d.opts.World.Input))
}

// callToRun reads the arguments of step.run. The usual ones need no call into JavaScript.
func (d *driver) callToRun(id, fn goja.Value) (call replay.Call) {
	if _, ok := goja.AssertFunction(fn); !ok || !goja.IsString(id) || id.String() == "" {
		options := d.helpers.RunOptions(id, fn)
		id = options.Get("id")
		call.Retry = replay.Retry{Attempts: int(options.Get("retries").ToInteger()) + 1, Backoff: milliseconds(options.Get("backoff"))}
	}
	call.Key.ID = id.String()
	return call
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
			s.run.thrown = s.d.helpers.NewInterrupt()
		}
		s.reject(s.run.thrown)
	})
}

func (s *step) reject(reason goja.Value) {
	check(s.promise.reject(reason))
	s.d.markHandled(s.promise.Promise) // the workflow may await it later, or be interrupted first
}

func (s *step) EmitSuspended(e tracer.Event) {
	s.d.inspector.give(&e, append(s.waiter.suspended(), s.run.yields.outside(nil)...))
	s.d.emit(e)
}

// watchCollection arranges for an event when the promise of s is collected, or is found to be held.
func (d *driver) watchCollection(s *step, promise *goja.Object) {
	if d.opts.Collects() {
		// SetFinalizer would never fire: a goja object points to itself.
		runtime.AddCleanup(promise, promiseName.finalized, promiseName{d.recorder, s.Key, s.Run, s.Line})
		if d.opts.Holders {
			d.tracked = append(d.tracked, tracked{weak.Make(promise), s.Event(tracer.Held)})
		}
	}
}

// A promiseName is all that is kept about a step until its promise is collected. It refers to nothing in the runtime.
type promiseName struct {
	recorder  *tracer.Recorder
	key       replay.Key
	run, line int
}

func (p promiseName) finalized() {
	p.recorder.Emit(tracer.Event{Kind: tracer.Finalized, Run: p.run, Step: p.key.ID, Repeat: p.key.Repeat, Line: p.line})
}

// encode describes what a step's function returned or threw.
func (d *driver) encode(s *step, value goja.Value, threw bool) async.Result {
	if threw {
		d.thrownAs[s.Key] = d.helpers.ClassesOf(value)
		return async.Result{Threw: true, Classes: d.thrownAs[s.Key], Message: d.helpers.Message(value)}
	}
	encoded := d.helpers.Encode(value)
	return async.Result{JSON: encoded["json"], Lost: encoded["lost"], Failure: encoded["failure"]}
}

// answerOf returns what a finished step gives or throws.
func (d *driver) answerOf(s *step) goja.Value {
	switch record := &s.Record; {
	case record.Cancelled:
		return d.helpers.NewCancelledError(record.Error)
	case s.Throws():
		err := d.helpers.NewError(record.Error)
		s.run.failures[err] = s
		return err
	case record.Failed:
		return goja.Null()
	case s.Wait != nil && s.Wait.Event != "":
		event := d.vm.NewObject()
		check(errors.Join(event.Set("name", s.Wait.Event), event.Set("data", d.decode(s))))
		return event
	}
	return d.decode(s)
}

// watchInstanceof warns of a test for the class that a step threw, made on the
// plain Error that the memo gave in its place.
func (d *driver) watchInstanceof() {
	var tested *step
	d.define(d.vm.GlobalObject(), instanceProbe, func(call goja.FunctionCall) goja.Value {
		object, _ := call.Argument(0).(*goja.Object)
		tested = d.scope.run.failures[object]
		return call.Argument(0)
	})
	d.define(d.vm.GlobalObject(), classProbe, func(call goja.FunctionCall) goja.Value {
		if class, ok := call.Argument(0).(*goja.Object); ok && tested != nil {
			if name := class.Get("name"); name != nil && slices.Contains(d.thrownAs[tested.Key], name.String()) {
				at := tested.Call
				at.Line = cmp.Or(int(call.Argument(1).ToInteger()), at.Line)
				d.engine.WarnErrorIdentity(&at, "instanceof "+name.String())
			}
		}
		tested = nil
		return call.Argument(0)
	})
}

// decode returns a saved result. Every run replays every step, so a result that no run can change is kept.
func (d *driver) decode(s *step) goja.Value {
	value, kept := d.decoded[s.Key]
	if !kept {
		value = d.helpers.Decode(string(s.Record.Value))
		if _, isObject := value.(*goja.Object); !isObject {
			d.decoded[s.Key] = value
		}
	}
	return value
}
