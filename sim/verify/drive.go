package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"reentry/sim"
	"reentry/sim/lab"
	"reentry/tracer"
)

// maxMoves ends an execution that would wait forever, such as one that polls.
const maxMoves = 60

// Spec returns the lab's specification for running a trial in processes of its own.
func (o Options) Spec(t Trial) lab.Spec {
	spec := lab.Spec{
		Program: o.Program, Interrupt: t.Interrupt, Limits: o.Limits, Input: t.Input, Results: o.Results,
		Runtime: o.Runtime, Function: o.Function, Dir: o.Dir, Simulation: &lab.Simulation{Seed: t.Seed, Local: o.Local, Online: o.Online},
	}
	if t.Results != nil {
		spec.Results = maps.Clone(t.Results)
		maps.Copy(spec.Results, o.Results)
	}
	if t.FromOld {
		spec.Program = *o.Old
	}
	return spec
}

func (v *verifier) spec(t Trial, pool *lab.Pool) lab.Spec {
	t.Input = v.input
	spec := v.Spec(t)
	spec.Simulation.Pool = pool
	return spec
}

// drive executes the workflow under a schedule, choosing each action from the outcome of the last.
func (v *verifier) drive(ctx context.Context, s schedule) (_ *execution, err error) {
	trial := Trial{Interrupt: lab.NoInterrupt, FromOld: s.old, Seed: s.seed, Input: v.input, Results: s.results}
	if s.interrupted {
		trial.Interrupt = ""
	}
	pool := v.pool
	if s.ownProcess {
		pool = pool.Fresh()
	}
	spec := v.spec(trial, pool)
	spec.Simulation.StallLimit = s.stallLimit
	session, err := v.Lab.Open(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	d := driver{verifier: v, schedule: s, session: session, answered: map[sim.Key]bool{}, sent: map[string]int{}}
	first := slices.Clone(s.armed)
	for _, event := range s.early {
		first = append(first, d.send(event))
	}
	next, more := combine(first), true
	for moves := 0; more && moves <= maxMoves; moves++ {
		if err := session.Do(ctx, next); err != nil {
			return nil, err
		}
		trial.Actions = append(trial.Actions, next)
		next, more = d.next()
	}
	x := read(session.Trace(), trial)
	x.script, x.stillWaiting = session.Script(), more
	return x, nil
}

// repeat executes a trial's actions.
func (v *verifier) repeat(ctx context.Context, t Trial, spec lab.Spec) (*execution, *tracer.Trace, error) {
	session, err := v.Lab.Open(ctx, spec)
	if err != nil {
		return nil, nil, err
	}
	err = session.Finish(ctx, t.Actions...)
	trace := session.Trace()
	x := read(trace, t)
	x.script = session.Script()
	return x, trace, errors.Join(err, session.Close())
}

// runReference executes the workflow with no interrupt, following the memo of x.
// Of the faults that were injected into x, only the step failures are repeated.
func (v *verifier) runReference(ctx context.Context, x *execution, pool *lab.Pool, seed uint64, skew time.Duration) (*execution, *tracer.Trace, error) {
	t := Trial{Interrupt: lab.NoInterrupt, Seed: seed, Results: x.trial.Results, Actions: []lab.Action{combine(failuresOf(x.trial))}}
	spec := v.spec(t, pool)
	spec.Simulation.Script, spec.Simulation.Skew = x.script, skew
	return v.repeat(ctx, t, spec)
}

func failuresOf(t Trial) (failures []lab.Action) {
	for _, a := range t.Actions {
		for _, part := range a.Parts() {
			if part.Fails() {
				failures = append(failures, part)
			}
		}
	}
	return failures
}

// reference is [verifier.runReference], cached for executions that saved the same results.
func (v *verifier) reference(ctx context.Context, x *execution) (*execution, error) {
	return v.references.get(fmt.Sprint(x.digest, failuresOf(x.trial), x.trial.Results), func() (*execution, error) {
		reference, _, err := v.runReference(ctx, x, v.pool, x.trial.Seed+1, 0)
		return reference, err
	})
}

// combine returns one action that does them all.
func combine(actions []lab.Action) lab.Action {
	if len(actions) == 0 {
		return lab.Action{}
	}
	all := actions[0]
	for _, a := range actions[1:] {
		all = all.And(a)
	}
	return all
}

// A driver plays the outside world for one execution.
type driver struct {
	*verifier
	schedule
	session  *lab.Session
	seen     int              // events of the trace
	open     []tracer.Event   // the waits for events that the last run began
	answered map[sim.Key]bool // waits whose event has been sent or withheld
	sent     map[string]int   // by name
	late     []lab.Action     // to follow the next move of the clock
	killed   bool
}

func (d *driver) send(event string) lab.Action {
	value := json.RawMessage("true")
	if values := d.Events[event]; len(values) > 0 {
		value = values[min(d.sent[event], len(values)-1)]
	}
	d.sent[event]++
	return action("send " + lab.Word(event) + " " + string(value))
}

func advance(by time.Duration) lab.Action {
	return action("advance " + max(by, time.Millisecond).String())
}

// next returns the next action, or false if the execution is over.
func (d *driver) next() (_ lab.Action, more bool) {
	trace := d.session.Trace()
	for d.killed = false; d.seen < trace.Len(); d.seen++ {
		switch e := trace.At(d.seen); {
		case e.Kind == tracer.Enter:
			d.open = nil
		case e.Kind == tracer.Wait && e.State == tracer.StateEvent:
			d.open = append(d.open, e)
		case e.Kind == tracer.Crash:
			d.killed = e.Code == tracer.CodeKilled
		}
	}
	now, untilWakeUp := d.session.Clock()
	switch outcome := trace.Summary.Outcome; {
	case d.killed && d.deploy:
		d.deploy = false
		return lab.Deploy(d.Program), true
	case d.killed && d.downFor > 0:
		return advance(d.downFor), true
	case d.killed:
		return lab.Action{}, true
	case len(d.late) > 0:
		late := combine(d.late)
		d.late = nil
		return late, true
	case outcome == tracer.Waiting:
		return d.wake(untilWakeUp), true
	case d.reenterAt != nil && (outcome == tracer.Completed || outcome == tracer.Failed):
		by := d.reenterAt(now).Sub(now)
		if d.reenterAt = nil; by <= 0 {
			return lab.Action{}, true
		} else if outcome == tracer.Failed { // moving the clock does not enter a failed workflow
			return advance(by).And(lab.Action{}), true
		}
		return advance(by), true
	}
	return lab.Action{}, false
}

// wake sends the event for the latest wait that should get one in time, or else moves the clock to the first wake-up.
func (d *driver) wake(untilWakeUp time.Duration) lab.Action {
	for _, wait := range slices.Backward(d.open) {
		key, event := keyOf(wait), wait.Awaited()
		if d.answered[key] {
			continue
		}
		switch d.answered[key] = true; cmp.Or(d.events[key], d.otherEvents) {
		case EventLate:
			d.late = append(d.late, d.send(event))
		case EventNever:
		default:
			return d.send(event)
		}
	}
	return advance(untilWakeUp)
}
