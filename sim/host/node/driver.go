package node

import (
	"errors"
	"slices"
	"time"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A driver enters a plain workflow again and again, until it returns or must wait.
type driver struct {
	*host
	run       *run
	steps     map[int]*step // of this run, by the number of each one's promise
	execution *execution    // nil unless new steps are under way
	timers    runTimers
}

// A run is one entry into a workflow.
type run struct {
	*replay.Run

	ready   []*step // finished, and not yet handed over; the first to finish is first
	missed  []*step // new, and not yet begun
	waits   []*step // sleeps and waits that have not ended
	refused []*step // to be given the interrupt

	unordered bool // real time decides the order of its steps from here on
	over      bool // it is given no more steps
	timeLost  time.Duration

	thrownAt *step // the last that was given the interrupt, under panic
	uncaught bool  // a promise holds the interrupt, and has no handler
	result   *result
}

// A result is what the workflow returned or threw.
type result struct {
	JSON, Message, Stack string
	Threw, IsInterrupt   bool
	Raced                bool  // so some steps may have lost
	Unheard              []int // steps that nothing awaits
	Unyielded            []asked
}

// runTimers are those that a run has set outside its steps, and that may yet lead to one.
type runTimers struct {
	Count int
	Stack string // of the latest
}

func newDriver(h *host) *driver {
	d := &driver{host: h}
	on(h, "ask", d.ask)
	on(h, "attempted", func(m attempted) { d.execution.attempted(d.steps[m.Promise], m) })
	on(h, "errorIdentity", h.errorIdentity)
	on(h, "took", d.took)
	on(h, "returned", d.returned)
	on(h, "uncaughtInterrupt", func(struct{}) { d.run.uncaught = true })
	answer(h, "nested", func(m asked) string { return d.engine.RefuseNested(&d.stepOf(m).Call).Error() })
	return d
}

func (d *driver) drive() (tracer.Outcome, error) {
	d.load()
	for number := 0; ; number++ {
		r := &run{Run: d.engine.Enter(number)}
		d.run, d.steps = r, map[int]*step{}
		d.emit(tracer.Event{Kind: tracer.Enter, Run: number, Line: d.program.WorkflowLine})
		d.call("enter", struct {
			Run       int    `json:"run"`
			Input     string `json:"input"`
			Generator bool   `json:"generator"`
		}{number, string(d.opts.World.Input), d.opts.Interrupt == channel}, nil)
		finished := d.runOnce(r)
		d.call("leave", nil, nil)
		r.Close()
		d.flushOutput()
		switch waiting := r.Waiting(); {
		case finished:
			return d.finish(r)
		case waiting != nil:
			return tracer.Waiting, waiting
		case d.opts.Once:
			return "", nil
		}
	}
}

// runOnce executes the steps that a run finds, and reports whether the workflow is finished.
func (d *driver) runOnce(r *run) bool {
	switch d.opts.Interrupt {
	case throw:
		return d.runThrowing(r)
	case none:
		return d.runStraight(r)
	}
	unfinished := d.awaitRun(r)
	if len(unfinished) == 0 {
		return true
	}
	if r.over = true; d.opts.Interrupt == channel {
		d.suspend(tracer.Parked, tracer.StateYield, unfinished[0])
		d.execute(unfinished, d.interrupt)
		return false
	}
	d.interrupt(unfinished[0])
	for _, s := range unfinished {
		if r.result == nil {
			d.suspend(tracer.Parked, tracer.StateAwait, s)
		}
	}
	d.execute(unfinished, func(*step) {})
	return false
}

func (d *driver) runThrowing(r *run) (finished bool) {
	for unfinished := d.awaitRun(r); len(unfinished) > 0; unfinished = d.awaitRun(r) {
		returnedEarly := r.result != nil && r.thrownAt == nil
		d.execute(unfinished, func(s *step) {
			d.interrupt(s)
			r.thrownAt, r.refused = s, append(r.refused, s)
		})
		if returnedEarly {
			return false
		}
	}
	if r.thrownAt == nil {
		return true
	}
	if r.result.IsInterrupt || r.uncaught {
		return false
	}
	d.engine.WarnCaught(&r.thrownAt.Call)
	return true
}

// runStraight has no interrupt: each step's promise settles once it is executed.
func (d *driver) runStraight(r *run) (finished bool) {
	var begun []*step
	for {
		d.execute(d.awaitRun(r, begun...), func(s *step) { begun = append(begun, s) })
		r.CaughtUp()
		if ended := slices.DeleteFunc(slices.Clone(begun), func(s *step) bool { return r.First(&s.Call) < 0 }); len(ended) > 0 {
			s := slices.MinFunc(ended, func(a, b *step) int { return replay.Compare(a.Record, b.Record) })
			begun = slices.DeleteFunc(begun, func(other *step) bool { return other == s })
			d.emit(s.Event(tracer.Resume))
			r.ready = append(r.ready, s)
		} else if len(r.missed)+len(r.waits) == 0 || r.result != nil {
			return r.result != nil
		}
	}
}

// await hands over what is ready and turns the event loop, until done. It reports
// false if the loop runs dry first.
func (d *driver) await(done func() bool) bool {
	for r, drained := d.run, false; ; {
		switch {
		case len(r.refused) > 0:
			d.settle(shift(&r.refused), settlement{As: "interrupt"})
			drained = false
		case len(r.ready) > 0:
			d.handOver(shift(&r.ready))
			drained = false
		case !drained:
			drained = d.call("drain", nil, &d.timers)
		case done():
			return true
		case !d.turn():
			return false
		}
	}
}

func shift(steps *[]*step) (first *step) {
	first, *steps = (*steps)[0], (*steps)[1:]
	return first
}

// turn waits in real time for the program to do something.
func (d *driver) turn() bool {
	r, timers, began := d.run, d.timers, time.Now()
	if d.execution != nil {
		r.unordered = r.unordered || timers.Count > 0
		return d.call("turn", nil, &d.timers)
	}
	r.unordered = r.unordered || timers.Count != 1 || len(r.waits) > 0
	alive := d.call("turn", nil, &d.timers)
	if timers.Count == 0 {
		return alive
	}
	if r.timeLost += time.Since(began); r.timeLost >= replay.Noticeable {
		at := d.locate(timers.Stack)
		d.engine.WarnRealTime(&replay.Call{Run: r.Number, File: at.File, Line: at.Line}, r.timeLost.Round(time.Millisecond).String(), "step.sleep")
		r.timeLost = 0
	}
	return alive
}

// awaitRun waits until r has returned, has found a new step, or can only wait, as
// it may for calls that were begun earlier. It returns the calls that are to be begun.
func (d *driver) awaitRun(r *run, begun ...*step) []*step {
	stopped := func() bool {
		return r.result != nil || len(r.missed) > 0 || slices.ContainsFunc(begun, (*step).Finished) ||
			len(r.waits)+len(begun) > 0 && d.timers.Count == 0
	}
	if !d.await(stopped) {
		d.deadlock("the workflow", place{Line: d.program.WorkflowLine})
	}
	unfinished := r.missed
	if r.result == nil {
		unfinished = append(unfinished, r.waits...)
	}
	r.missed, r.waits = nil, nil
	return unfinished
}

func (d *driver) interrupt(s *step) { d.suspend(tracer.Interrupt, tracer.State(d.opts.Interrupt), s) }

// suspend records an event of s, with the functions that wait for it.
func (d *driver) suspend(kind tracer.Kind, state tracer.State, s *step) {
	e, keyword := s.Event(kind), "await"
	if e.State = state; d.opts.Interrupt == channel {
		keyword = "yield"
	}
	d.from(s.at.suspended(keyword), func() { d.emit(e) })
}

func (d *driver) returned(m result) {
	r := d.run
	r.result, r.over = &m, r.over || m.IsInterrupt
	if !m.Threw && !r.over && r.thrownAt == nil {
		d.warnOfUnawaited(m)
	}
}

// finish records how the workflow ended.
func (d *driver) finish(r *run) (tracer.Outcome, error) {
	e := tracer.Event{Kind: tracer.Return, Run: r.Number}
	if r.result.Threw {
		e.State, e.Text = tracer.StateError, r.result.Message
		d.emitAt(d.locate(r.result.Stack), e)
		return tracer.Failed, errors.New(e.Text)
	}
	if e.Value = tracer.Preview([]byte(r.result.JSON)); e.Value != "" && d.opts.Returned != nil {
		d.opts.Returned(tracer.JSON(r.result.JSON))
	}
	d.emit(e)
	return tracer.Completed, nil
}
