package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"reentry/sim"
	"reentry/sim/lab"
	"reentry/tracer"
)

// mostMoves ends a life that would wait for ever, as one that polls does.
const mostMoves = 60

// Spec returns what the lab is to open for a trial, in processes of its own.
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

// drive gives the workflow a life by a schedule, choosing each action by how the last one ended.
func (v *verifier) drive(ctx context.Context, s schedule) (_ *life, err error) {
	trial := Trial{Interrupt: lab.NoInterrupt, FromOld: s.old, Seed: s.seed, Input: v.input, Results: s.results}
	if s.interrupted {
		trial.Interrupt = ""
	}
	pool := v.pool
	if s.thorough {
		pool = pool.Fresh()
	}
	spec := v.spec(trial, pool)
	spec.Simulation.StallLimit = s.patience
	session, err := v.Lab.Open(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	d := driver{verifier: v, schedule: s, session: session, answered: map[sim.Key]bool{}, sent: map[string]int{}}
	next, more := together(slices.Concat(s.armed, d.earlyEvents())), true
	for moves := 0; more && moves <= mostMoves; moves++ {
		if err := session.Do(ctx, next); err != nil {
			return nil, err
		}
		trial.Actions = append(trial.Actions, next)
		next, more = d.next()
	}
	l := read(session.Trace(), trial)
	l.script, l.cut = session.Script(), more
	return l, nil
}

// repeat does a trial's actions again.
func (v *verifier) repeat(ctx context.Context, t Trial, spec lab.Spec) (*life, *tracer.Trace, error) {
	session, err := v.Lab.Open(ctx, spec)
	if err != nil {
		return nil, nil, err
	}
	err = session.Finish(ctx, t.Actions...)
	trace := session.Trace()
	l := read(trace, t)
	l.script = session.Script()
	return l, trace, errors.Join(err, session.Close())
}

// straight runs the workflow with no interrupt, along the memo of a life. Of all
// that was done to that one, only the failures are done again.
func (v *verifier) straight(ctx context.Context, l *life, pool *lab.Pool, seed uint64, skew time.Duration) (*life, *tracer.Trace, error) {
	t := Trial{Interrupt: lab.NoInterrupt, Seed: seed, Results: l.trial.Results, Actions: []lab.Action{together(failuresOf(l.trial))}}
	spec := v.spec(t, pool)
	spec.Simulation.Script, spec.Simulation.Skew = l.script, skew
	return v.repeat(ctx, t, spec)
}

func failuresOf(t Trial) (failures []lab.Action) {
	for _, a := range t.Actions {
		for _, part := range a.Parts() {
			if strings.HasPrefix(strings.ToLower(part.String()), "fail") {
				failures = append(failures, part)
			}
		}
	}
	return failures
}

// reference is [verifier.straight], once for all lives in which the steps came to the same.
func (v *verifier) reference(ctx context.Context, l *life) (*life, error) {
	return v.references.get(fmt.Sprint(l.digest, failuresOf(l.trial), l.trial.Results), func() (*life, error) {
		reference, _, err := v.straight(ctx, l, v.pool, l.trial.Seed+1, 0)
		return reference, err
	})
}

func together(actions []lab.Action) (all lab.Action) {
	for i, a := range actions {
		if i == 0 {
			all = a
		} else {
			all = all.And(a)
		}
	}
	return all
}

// A driver is the world around one life.
type driver struct {
	*verifier
	schedule
	session  *lab.Session
	seen     int              // events of the trace
	open     []tracer.Event   // the waits for events that the last run began
	answered map[sim.Key]bool // waits whose event has been sent, or is never to be
	sent     map[string]int   // by name
	late     []lab.Action     // to follow the next move of the clock
	killed   bool
}

func (d *driver) earlyEvents() (sends []lab.Action) {
	for _, event := range d.early {
		sends = append(sends, d.send(event))
	}
	return sends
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

// next returns what the world does now, unless the life is over.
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
		late := together(d.late)
		d.late = nil
		return late, true
	case outcome == tracer.Waiting:
		return d.wake(untilWakeUp), true
	case d.againAt != nil && (outcome == tracer.Completed || outcome == tracer.Failed):
		by := d.againAt(now).Sub(now)
		if d.againAt = nil; by <= 0 {
			return lab.Action{}, true
		} else if outcome == tracer.Failed { // which a move of the clock alone does not enter again
			return advance(by).And(lab.Action{}), true
		}
		return advance(by), true
	}
	return lab.Action{}, false
}

// wake sends the event of the latest wait that is to have one in time, or else lets the first wait end.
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
