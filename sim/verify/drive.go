package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"reentry/sim"
	"reentry/sim/lab"
	"reentry/tracer"
)

// maxMoves ends an execution that would wait forever, such as one that polls.
const maxMoves = 60

// spec returns what to run for a trial. The simulation has its pool, and any script or limit.
func (v *verifier) spec(t Trial, simulation lab.Simulation) lab.Spec {
	simulation.Seed, simulation.Local, simulation.Online, simulation.Mocks = t.Seed, v.Local, v.Online, *v.mocks
	simulation.Saved = v.Mocks
	spec := lab.Spec{
		Program: v.Program, Interrupt: t.Interrupt, Limits: v.Limits, Input: v.input, Results: merged(v.Results, t.Results),
		Runtime: v.Runtime, Function: v.Function, Dir: v.Dir, Simulation: &simulation,
	}
	if t.FromOld {
		spec.Program = *v.Old
	}
	return spec
}

// drive executes the workflow under a schedule, choosing each action from the outcome of the last.
func (v *verifier) drive(ctx context.Context, s schedule) (*execution, error) {
	trial := Trial{Interrupt: lab.NoInterrupt, FromOld: s.old, Seed: s.seed, Input: v.input, Results: s.results, Mocks: v.mocks}
	if s.interrupted {
		trial.Interrupt = ""
	}
	simulation := lab.Simulation{Pool: v.pool, StallLimit: s.stallLimit}
	if s.ownProcess {
		simulation.Pool = v.pool.Fresh()
	}
	session, err := v.Lab.Open(ctx, v.spec(trial, simulation))
	if err != nil {
		return nil, err
	}
	d := driver{verifier: v, schedule: s, session: session, answered: map[sim.Key]bool{}, sent: map[string]int{}}
	first := slices.Clone(s.armed)
	for _, event := range s.early {
		first = append(first, d.send(event))
	}
	next, more := combine(first), true
	for ; more && len(trial.Actions) <= maxMoves; next, more = d.next() {
		if err := session.Do(ctx, next); err != nil {
			return nil, errors.Join(err, session.Close())
		}
		trial.Actions = append(trial.Actions, next)
	}
	x := read(session, trial)
	x.schedule, x.stillWaiting = s, more
	return x, session.Close()
}

// repeat executes a trial's actions.
func (v *verifier) repeat(ctx context.Context, t Trial, simulation lab.Simulation) (*execution, error) {
	session, err := v.Lab.Open(ctx, v.spec(t, simulation))
	if err != nil {
		return nil, err
	}
	for _, a := range t.Actions {
		if err == nil && (!session.IsInngest() || !hasEnded(session.Trace())) { // a trial that was made simpler may end sooner
			err = session.Do(ctx, a)
		}
	}
	err = cmp.Or(err, session.Finish(ctx))
	return read(session, t), errors.Join(err, session.Close())
}

func hasEnded(trace *tracer.Trace) bool {
	return trace.Summary.Outcome == tracer.Completed || trace.Summary.Outcome == tracer.Failed
}

// runReference executes the workflow with no interrupt, following the memo of x. Of the faults that were
// injected into x, only the step failures are repeated. Each sample has another seed, and another time on the clock.
func (v *verifier) runReference(ctx context.Context, x *execution, pool *lab.Pool, sample uint64) (*execution, error) {
	const skew = 41*24*time.Hour + 5*time.Hour + 7*time.Minute + 11*time.Second
	t := Trial{Interrupt: lab.NoInterrupt, Seed: x.trial.Seed + 1 + sample, Results: x.trial.Results, Actions: []lab.Action{combine(x.trial.failures())}}
	for _, sleep := range x.endedSleeps() { // the script may not have its end
		t.Results = merged(t.Results, map[string]json.RawMessage{x.byKey[sleep].name(): json.RawMessage("null")})
	}
	return v.repeat(ctx, t, lab.Simulation{Pool: pool, Script: x.script, Skew: time.Duration(sample) * skew})
}

// reference is [verifier.runReference], cached for executions that saved the same results.
func (v *verifier) reference(ctx context.Context, x *execution) (*execution, error) {
	return v.references.get(fmt.Sprint(x.digest, x.trial.failures(), x.trial.Results, x.endedSleeps()), func() (*execution, error) {
		reference, err := v.runReference(ctx, x, v.pool, 0)
		if err == nil {
			reference.trace = nil // to save memory
		}
		return reference, err
	})
}

// Parts returns the trial's actions, with those that are done together taken apart.
func (t Trial) Parts() (parts []lab.Action) {
	for _, a := range t.Actions {
		parts = append(parts, a.Parts()...)
	}
	return parts
}

func (t Trial) failures() []lab.Action {
	return slices.DeleteFunc(t.Parts(), func(a lab.Action) bool { return !a.Fails() })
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
	trace, killed := d.session.Trace(), false
	for ; d.seen < trace.Len(); d.seen++ {
		switch e := trace.At(d.seen); {
		case e.Kind == tracer.Enter:
			d.open = nil
		case e.Kind == tracer.Wait && e.State == tracer.StateEvent:
			d.open = append(d.open, e)
		case e.Kind == tracer.Crash:
			killed = e.Code == tracer.CodeKilled
		}
	}
	now, untilWakeUp := d.session.Clock()
	switch outcome := trace.Summary.Outcome; {
	case killed && d.old:
		d.old = false
		return lab.Deploy(d.Program), true
	case killed && d.downFor > 0:
		return advance(d.downFor), true
	case killed:
		return lab.Action{}, true
	case hasEnded(trace) && d.session.IsInngest(): // Inngest never replays a function that has finished
	case len(d.late) > 0:
		late := combine(d.late)
		d.late = nil
		return late, true
	case outcome == tracer.Waiting:
		return d.wake(untilWakeUp), true
	case d.reenterAfter != nil && hasEnded(trace):
		by := d.reenterAfter(now)
		if d.reenterAfter = nil; by <= 0 {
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
