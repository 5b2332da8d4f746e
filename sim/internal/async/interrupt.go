package async

import (
	"slices"

	"reentry/sim"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// None is the interrupt of a run that is never stopped. Replays are compared with such a run.
const None sim.Interrupt = "none"

// drive executes the steps that the run calls, and reports whether the workflow is finished.
func (r *Run) drive() (finished bool) {
	switch r.Interrupt {
	case sim.Panic:
		return r.driveThrowing()
	case None:
		return r.driveUninterrupted()
	}
	return r.driveParking()
}

// driveParking never answers a new step: its promise doesn't settle, or its generator is
// not resumed. Once the microtasks have run, every branch that can reach a step has done so.
func (r *Run) driveParking() (finished bool) {
	unfinished := r.awaitStop()
	if len(unfinished) == 0 {
		return true
	}
	if r.over = true; r.Interrupt == sim.Channel {
		unfinished[0].emit(tracer.Parked, tracer.StateYield)
		r.execute(unfinished, r.emitInterrupt)
		return false
	}
	r.emitInterrupt(unfinished[0])
	if r.result == nil {
		for _, s := range unfinished {
			s.emit(tracer.Parked, tracer.StateAwait)
		}
	}
	r.execute(unfinished, func(*Step) {})
	return false
}

// driveThrowing executes each new step, saves it, and rejects its promise with the
// interrupt. Nothing stops the workflow from catching that and continuing.
func (r *Run) driveThrowing() (finished bool) {
	for unfinished := r.awaitStop(); len(unfinished) > 0; unfinished = r.awaitStop() {
		returnedEarly := r.result != nil && r.thrownAt == nil
		r.execute(unfinished, func(s *Step) {
			r.emitInterrupt(s)
			r.thrownAt = s
			s.Throw()
		})
		if returnedEarly {
			return false
		}
	}
	if r.thrownAt == nil || !r.alive() {
		return true
	}
	if r.result.IsInterrupt || r.Host.Observe().Uncaught {
		return false
	}
	r.WarnCaught(&r.thrownAt.Call)
	return true
}

// Admit reports whether the workflow may call a step. Once the interrupt has been thrown, a
// step in a finally gets the interrupt too.
func (r *Run) Admit(s *Step, inFinally bool) bool {
	switch {
	case r.thrownAt == nil:
	case inFinally:
		_ = r.RefuseLate(&s.Call, "a finally") // it gets the interrupt instead of this error
		s.Throw()
		return false
	default:
		r.continuedFrom = r.thrownAt
	}
	return true
}

// warnOfContinuing warns about a step that was called after the interrupt, unless a promise still
// holds the interrupt. That is known only once the microtasks have run.
func (r *Run) warnOfContinuing() {
	if !r.over && !r.Host.Observe().Uncaught {
		r.WarnCaught(&r.continuedFrom.Call)
	}
	r.continuedFrom = nil
}

// driveUninterrupted settles each step's promise once it is executed, in the order in
// which they finish. Only a wait that has not ended needs another run.
func (r *Run) driveUninterrupted() (finished bool) {
	var begun []*Step
	for r.alive() {
		r.execute(r.awaitStop(begun...), func(s *Step) { begun = append(begun, s) })
		r.CaughtUp()
		if ended := slices.DeleteFunc(slices.Clone(begun), func(s *Step) bool { return r.First(&s.Call) < 0 }); len(ended) > 0 {
			s := slices.MinFunc(ended, func(a, b *Step) int { return replay.Compare(a.Record, b.Record) })
			begun = slices.DeleteFunc(begun, func(other *Step) bool { return other == s })
			r.Host.EmitAt(s.place(), s.Event(tracer.Resume))
			r.ready = append(r.ready, s)
		} else if len(r.missed)+len(r.waits) == 0 || r.result != nil {
			break
		}
	}
	return r.result != nil
}

func (r *Run) emitInterrupt(s *Step) { s.emit(tracer.Interrupt, tracer.State(r.Interrupt)) }

func (s *Step) emit(kind tracer.Kind, state tracer.State) {
	e := s.Event(kind)
	e.State = state
	s.EmitSuspended(e)
}
