package node

import (
	"slices"
	"time"

	"reentry/sim"
	"reentry/sim/internal/async"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A driver is the [async.Host] for a plain workflow in Node.
type driver struct {
	*host
	run     *async.Run
	steps   map[int]*step // of this run, by the number of each one's promise
	toThrow []int         // promises; the runner takes no order while it is carrying out another
}

// A step is Node's side of one call of step.run, or of a sleep or a wait.
type step struct {
	async.Step
	d       *driver
	promise int
	at      place
}

// A stepCall is the runner's message about a step.
type stepCall struct {
	Promise         int
	ID, Event       string
	Retries         int
	Backoff, Length int64 // milliseconds
	IsWait          bool
	Stack           string
}

// A result is the runner's message about how the workflow or a step's function ended.
type result struct {
	async.Result
	Promise int
	Stack   string
}

func (h *host) driveWorkflow() (tracer.Outcome, error) {
	d := &driver{host: h}
	on(h, "ask", d.ask)
	on(h, "unhandled", func(promise int) {
		for _, s := range d.stepsOf(promise) {
			d.run.Unhandled(s)
		}
	})
	on(h, "attempted", func(m result) { d.run.Attempted(&d.steps[m.Promise].Step, m.Result) })
	on(h, "returned", func(m result) {
		m.At = d.Locate(m.Stack)
		d.run.Return(m.Result)
	})
	on(h, "timer", d.timerFires)
	on(h, "wokenFromOutside", func(struct{}) { d.run.AwaitsOutside() })
	answer(h, "nested", func(m stepCall) string { return d.engine.RefuseNested(&d.newStep(m).Call).Error() })
	h.load()
	scheduler := async.Scheduler{Options: h.opts.Options.Options, Host: d, Engine: h.engine, Hints: h.program.Hints, Returned: h.opts.Returned}
	return scheduler.Execute()
}

func (d *driver) Enter(r *async.Run) {
	d.run, d.steps = r, map[int]*step{}
	d.Call("enter", object{"run": r.Number, "input": string(d.opts.World.Input), "generator": d.opts.Interrupt == sim.Channel}, nil)
}

func (d *driver) Leave() {
	d.Call("leave", nil, nil)
	d.flushOutput()
}

func (d *driver) Drain() {
	for again := true; again; again = len(d.toThrow) > 0 {
		d.throwInterrupts()
		d.Call("drain", nil, nil)
	}
}

func (d *driver) throwInterrupts() {
	for len(d.toThrow) > 0 {
		promises := d.toThrow
		d.toThrow = nil
		d.Call("interrupt", promises, nil)
	}
}

func (d *driver) Turn() bool {
	alive := d.Call("turn", nil, nil)
	if len(d.toThrow) > 0 {
		d.Drain()
	}
	return alive
}

func (d *driver) AwaitLines(*async.Step) []int { return nil } // V8 does not say

func (d *driver) Observe() async.Observation {
	var seen struct {
		Unheard, Suspended []int
		Unyielded          []stepCall
		Uncaught           bool
		Contests           []struct {
			async.Contest
			Promises []int
		}
		Timers []struct {
			async.Timer
			Stack string
		}
	}
	d.Call("observe", nil, &seen)
	o := async.Observation{Unheard: d.stepsOf(seen.Unheard...), Suspended: d.program.awaitsAt(seen.Suspended), Uncaught: seen.Uncaught}
	for _, m := range seen.Unyielded {
		o.Unyielded = append(o.Unyielded, &d.newStep(m).Step)
	}
	for _, c := range seen.Contests {
		c.Steps = d.stepsOf(c.Promises...)
		o.Contests = append(o.Contests, c.Contest)
	}
	for _, t := range seen.Timers {
		if at := d.Locate(t.Stack); at.File == "" {
			t.Line = at.Line
		}
		o.Timers = append(o.Timers, t.Timer)
	}
	return o
}

// stepsOf leaves out the steps that were called once the run was over.
func (d *driver) stepsOf(promises ...int) (steps []*async.Step) {
	for _, promise := range promises {
		if s := d.steps[promise]; s != nil {
			steps = append(steps, &s.Step)
		}
	}
	return steps
}

// timerFires places the wait at the outermost function that was running when the
// timer was set. That is where the workflow waits, even if a helper set the timer.
func (d *driver) timerFires(m struct {
	Own, Wait int
	Stack     string
}) {
	var at async.Place
	for _, frame := range d.Locate(m.Stack).Frames {
		if frame.State == "" {
			at = async.Place{File: frame.File, Line: frame.Line}
		}
	}
	d.run.TimerFires(m.Own, time.Duration(m.Wait)*time.Millisecond, at)
}

func (d *driver) newStep(m stepCall) *step {
	s := &step{d: d, promise: m.Promise, at: d.locate(m.Stack)}
	s.Handle, s.Call = s, replay.Call{
		Key: replay.Key{ID: m.ID}, Run: d.run.Number, File: s.at.File, Line: s.at.Line,
		Retry: replay.Retry{Attempts: m.Retries + 1, Backoff: time.Duration(m.Backoff) * time.Millisecond},
	}
	if m.IsWait {
		s.Wait = &replay.Wait{Length: time.Duration(m.Length) * time.Millisecond, Event: m.Event}
	}
	return s
}

func (d *driver) ask(m stepCall) {
	if s := d.newStep(m); !d.run.Over() && d.run.Admit(&s.Step, s.at.inFinally) {
		d.steps[s.promise] = s
		d.from(s.at.Frames, func() { d.run.Ask(&s.Step) })
		d.track(s.promise, s.Event(""))
	}
}

func (s *step) Attempt() {
	s.d.Call("attempt", map[string]int{"promise": s.promise, "repeat": s.Key.Repeat}, nil)
}

func (s *step) Throw() { s.d.toThrow = append(s.d.toThrow, s.promise) }

func (s *step) Settle() {
	as, text := "value", string(s.Record.Value)
	switch {
	case s.Record.Cancelled:
		as, text = "cancelled", s.Record.Error
	case s.Throws():
		as, text = "error", s.Record.Error
	case !s.Record.Failed && s.Wait != nil && s.Wait.Event != "":
		as = "event"
	}
	s.d.throwInterrupts()
	s.d.Call("settle", object{"promise": s.promise, "as": as, "text": text}, nil)
}

func (s *step) EmitSuspended(e tracer.Event) {
	frames := slices.Clone(s.at.Frames)
	for i := range frames {
		if frames[i].State = "await"; s.d.opts.Interrupt == sim.Channel {
			frames[i].State = "yield"
		}
	}
	s.d.from(frames, func() { s.d.Emit(e) })
}
