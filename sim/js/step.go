package js

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/dop251/goja"

	"reentry/sim"
	"reentry/tracer"
)

// A step is one call of step.run.
type step struct {
	run  *run
	key  sim.Key
	line int
	fn   goja.Value
	done func() // if set, it is called once the step is saved

	awaits awaits // in its function
}

func (s *step) event(kind tracer.Kind) tracer.Event {
	return tracer.Event{Kind: kind, Run: s.run.number, Step: s.key.ID, Repeat: s.key.Repeat, Line: s.line}
}

// stepObject returns the workflow's argument, whose run method returns what answer does.
func (d *driver) stepObject(r *run, answer func(*step) goja.Value) goja.Value {
	return d.call(d.helpers.NewStepObject, d.function(func(call goja.FunctionCall) goja.Value {
		id, fn := call.Argument(0), call.Argument(1)
		if _, ok := goja.AssertFunction(fn); !ok || !goja.IsString(id) || id.String() == "" {
			panic(d.vm.NewTypeError("step.run takes an ID and a function, as in step.run(\"fetch\", () => 42)"))
		}
		s := &step{run: r, key: sim.Key{ID: id.String()}, line: d.line(), fn: fn}
		if outer := d.scope.step; outer != nil {
			text := fmt.Sprintf("Step %q is inside step %q, and was refused: a saved step does not run again, "+
				"so replay would never reach it. Call them one after the other.", s.key.ID, outer.key.ID)
			d.warn("nested-step", s, text)
			panic(d.newError(fmt.Sprintf("step %q is inside step %q", s.key.ID, outer.key.ID)))
		}
		return answer(s)
	}))
}

// lookUp asks the memo for s, and watches for the collection of its promise.
func (d *driver) lookUp(s *step, promise *goja.Object) (sim.Record, bool) {
	r := s.run
	s.key.Repeat = r.asked[s.key.ID]
	r.asked[s.key.ID]++
	record, saved := d.opts.Memo.Load(s.key)
	if saved {
		d.emit(s.event(tracer.MemoHit))
	} else {
		r.missed = append(r.missed, s)
		d.emit(s.event(tracer.MemoMiss))
	}
	if d.recorder != nil && !d.opts.Once {
		// SetFinalizer would never fire: a goja object points to itself.
		runtime.AddCleanup(promise, d.recorder.Emit, s.event(tracer.Finalized))
	}
	return record, saved
}

// executeMissed starts all the new steps of a run, and waits until they are saved.
func (d *driver) executeMissed(r *run) {
	missed := r.missed
	r.missed = nil
	for _, s := range missed {
		if d.crash == nil {
			r.executing = append(r.executing, s)
			d.within(scope{run: r, step: s}, func() { d.execute(s) })
		}
	}
	if !d.await(func() bool { return len(r.executing) == 0 }) {
		s := r.executing[0]
		d.deadlock(fmt.Sprintf("step %q", s.key.ID), s.awaits, s.line)
	}
}

func (d *driver) execute(s *step) {
	e := s.event(tracer.StepRun)
	e.Count = 1
	d.emit(e)
	fn := s.fn
	s.fn = nil // a closure holds the variables of its run
	if d.opts.Fault != nil {
		if err := d.opts.Fault(s.key); err != nil {
			d.guard(func() { d.save(s, sim.Record{Failed: true, Error: err.Error()}) })
			return
		}
	}
	d.settle(
		func() goja.Value { return d.call(fn) },
		func(result goja.Value, threw bool) { d.save(s, d.encode(s, result, threw)) },
	)
}

func (d *driver) save(s *step, record sim.Record) {
	saved := s.event(tracer.MemoSave)
	saved.Value = tracer.Preview(record.Value)
	if record.Failed {
		failed := s.event(tracer.StepFail)
		failed.Count, failed.Text = 1, record.Error
		d.emit(failed)
		saved.State, saved.Text = "error", record.Error
	}
	if err := d.opts.Memo.Save(s.key, record); err != nil {
		d.halt(crash{code: "memo", line: s.line, text: fmt.Sprintf("saving step %q: %v", s.key.ID, err)})
		return
	}
	d.emit(saved)
	s.run.executing = slices.DeleteFunc(s.run.executing, func(other *step) bool { return other == s })
	if done := s.done; done != nil {
		s.done = nil
		done()
	}
}
