package lab

import (
	"fmt"
	"maps"
	"slices"

	"reentry/sim"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// A trap is a crash, a failure or a given result that is waiting for its step to be reached.
type trap struct {
	what    string     // its name in a warning
	crash   crashPoint // empty unless it is a crash
	fault   wire.Fault // Step is set for every kind of trap
	given   bool
	reached bool // the workflow has reached the step
	fired   bool // it is removed when the action ends
}

// traps stay armed from one action to the next, in the order that they were set.
type traps []*trap

func trapsFor(spec Spec) (t traps) {
	for _, step := range slices.Sorted(maps.Keys(spec.Results)) {
		t = append(t, &trap{what: "The given result", fault: wire.Fault{Step: step}, given: true})
	}
	return t
}

func (t *traps) arm(a Action) {
	if a.crash != "" || a.failures != 0 {
		*t = append(*t, &trap{what: fmt.Sprintf("The action %q", a), crash: a.crash, fault: wire.Fault{Step: a.step, Left: a.failures}})
	}
}

func (t *trap) isFor(key sim.Key) bool { return slices.Contains(wire.Names(key), t.fault.Step) }

func (t traps) faults() (faults []*wire.Fault) {
	for _, trap := range t {
		if trap.fault.Left != 0 {
			faults = append(faults, &trap.fault)
		}
	}
	return faults
}

func (t traps) crashSteps() (steps []string) {
	for _, trap := range t {
		if trap.crash != "" {
			steps = append(steps, trap.fault.Step)
		}
	}
	return steps
}

// note updates each trap with an event from the child.
func (t traps) note(e tracer.Event) {
	if e.Kind == tracer.Request { // a mocked call can be made to fail too, by its name
		e = tracer.Event{Kind: tracer.StepRun, Step: e.Text}
	}
	if e.Kind == tracer.StepRun {
		wire.Fails(t.faults(), keyOf(e))
	}
	for _, trap := range t {
		switch {
		case e.Kind == tracer.MemoMiss, e.Kind == tracer.StepRun, e.Kind == tracer.MemoHit && trap.given:
			trap.reached = trap.reached || trap.isFor(keyOf(e))
		case e.Kind == tracer.MemoSave && trap.crash == "" && trap.isFor(keyOf(e)):
			trap.fired = true
		}
	}
}

// crashes reports whether the process is to be killed here. A crash happens once.
func (t traps) crashes(point crashPoint, key sim.Key) bool {
	for _, trap := range t {
		if trap.crash == point && !trap.fired && trap.isFor(key) {
			trap.fired, trap.reached = true, true
			return true
		}
	}
	return false
}

func keyOf(e tracer.Event) sim.Key { return sim.Key{ID: e.Step, Repeat: e.Repeat} }
