package goja

import (
	"runtime"
	"time"

	"github.com/dop251/goja"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A step is one call of step.run, or of a sleep or a wait.
type step struct {
	replay.Call
	run      *run
	fn       goja.Value // nil for a sleep or a wait
	lookedUp bool

	promise   *stepPromise // nil in a generator, and once its run is closed
	heard     bool         // something awaits its promise, or has a callback on it
	awaitedAt *awaitSite   // if the first to do so was an await
	waiter    *activation  // that await's function, or else the one that asked; nil unless it is followed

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
		if s := r.askedAhead; s != nil {
			s.fn, r.askedAhead = call.Argument(1), nil
			return answer(s)
		}
		return ask(d.stepToRun(call.Argument(0), call.Argument(1)))
	})
	wait := d.function(func(call goja.FunctionCall) goja.Value {
		return ask(&step{Call: replay.Call{
			Key:  replay.Key{ID: call.Argument(0).String()},
			Wait: &replay.Wait{Length: milliseconds(call.Argument(1)), Event: call.Argument(2).String()},
		}})
	})
	return d.call(d.helpers.NewStepObject, r.runMethod, wait, d.vm.ToValue(string(d.opts.World.Input)))
}

// stepToRun reads the arguments of step.run. The usual ones need no call into JavaScript.
func (d *driver) stepToRun(id, fn goja.Value) *step {
	s := &step{fn: fn}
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

// promiseFor answers a step of an async workflow. Even a saved result waits for
// its turn, so that a race is won by the same step in every run.
func (d *driver) promiseFor(s *step) goja.Value {
	r, p := s.run, &stepPromise{}
	p.Promise, p.resolve, p.reject = d.vm.NewPromise()
	p.object = d.vm.ToValue(p.Promise).ToObject(d.vm)
	if r.over {
		return p.object // the next run asks for it again
	}
	s.promise, r.outstanding[p.object] = p, s
	if r.thrown != nil && !d.allowAfterThrow(s) {
		d.reject(s, r.thrown)
		return p.object
	}
	finished := d.lookUp(s)
	watchCollection(d, s, p.object)
	d.track(s, p.object)
	switch {
	case finished:
		p.answer = d.answerOf(s) // now, so that an error has the step in its stack
		r.ready = replay.Enqueue(r.ready, s)
	case s.Wait != nil:
		r.waits = append(r.waits, s)
	default:
		r.missed = append(r.missed, s)
	}
	return p.object
}

// lookUp gives s its key, unless it has one, and reports whether it has finished.
func (d *driver) lookUp(s *step) bool {
	if !s.lookedUp {
		s.lookedUp, s.Unordered = true, s.run.unordered
		s.run.replay.Ask(&s.Call)
		d.checkMemo(s)
	}
	return s.Finished()
}

// watchCollection has it recorded when the promise of s is collected.
func watchCollection[T goja.Object | step](d *driver, s *step, promise *T) {
	if d.opts.Collects() {
		// SetFinalizer would never fire: a goja object points to itself.
		runtime.AddCleanup(promise, d.finalized, promiseName{s.Key, s.Run, s.Line})
	}
}

// A promiseName is all that is kept of a step until its promise is collected.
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

// checkMemo ends the program if the memo could not be saved to.
func (d *driver) checkMemo(s *step) {
	if err := d.engine.Err(); err != nil {
		d.halt(crash{code: tracer.CodeMemo, line: s.Line, text: err.Error()})
	}
}

// handOver settles the promise of a finished step.
func (d *driver) handOver(s *step) {
	p := s.promise
	s.run.replay.Take(&s.Call)
	if site := s.awaitedAt; site != nil {
		d.micro.expected = &task{text: site.text, line: site.line}
	}
	if s.heard {
		delete(s.run.outstanding, p.object)
	}
	d.guard(func() {
		if s.failed() {
			d.reject(s, p.answer)
		} else {
			check(p.resolve(p.answer))
		}
	})
}

func (d *driver) reject(s *step, reason goja.Value) {
	p := s.promise
	check(p.reject(reason))
	d.markHandled(p.Promise) // the workflow may await it later, or be interrupted first
}
