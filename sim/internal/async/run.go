package async

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"

	"reentry/sim"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A Run is one entry into a workflow.
type Run struct {
	*replay.Run
	*Scheduler

	ready  []*Step        // finished, and waiting to be handed over, in the order in which they finished
	missed []*Step        // new, and not yet begun
	waits  []*Step        // sleeps and waits that have not ended
	open   map[*Step]bool // every step that has not been handed over

	batch     *batch // nil unless new steps are being executed
	over      bool   // the run gets no more steps
	unordered bool   // real time decides the order of its steps from here on
	timeLost  time.Duration
	thrownAt  *Step   // the last step that was rejected with the interrupt
	result    *Result // nil until the workflow returns or throws
	checked   bool    // the run has been checked for unawaited steps

	continuedFrom *Step // what thrownAt was when the workflow called another step, until that is checked
}

// Over reports whether the run gets no more steps. The next run will ask for them again.
func (r *Run) Over() bool { return r.over }

// Ask queues a step that the workflow has called. Even a saved result waits for
// its turn, so that the same step wins a race in every run.
func (r *Run) Ask(s *Step) {
	r.open[s] = true
	switch {
	case r.LookUp(s):
		at := sort.Search(len(r.ready), func(i int) bool { return replay.Compare(r.ready[i].Record, s.Record) > 0 }) // after any that tie
		r.ready = slices.Insert(r.ready, at, s)
	case s.Wait != nil:
		r.waits = append(r.waits, s)
	default:
		r.missed = append(r.missed, s)
	}
}

// LookUp gives s its key, unless it has one, and reports whether it has finished.
func (r *Run) LookUp(s *Step) bool {
	if !s.lookedUp {
		s.lookedUp, s.Unordered = true, r.unordered
		r.Run.Ask(&s.Call)
		r.checkMemo(s)
	}
	return s.Finished()
}

// Take notes that the workflow is being given a finished step. A host calls it only
// when it hands a step over by itself, which it may do if no other step is ready.
func (r *Run) Take(s *Step) {
	r.Run.Take(&s.Call)
	delete(r.open, s)
	if len(r.ready) > 0 && r.ready[0] == s {
		r.ready[0], r.ready = nil, r.ready[1:]
	}
}

// Return notes how the workflow ended.
func (r *Run) Return(result Result) { r.result, r.over = &result, r.over || result.IsInterrupt }

// close drops every step, so that the run keeps no promise alive.
func (r *Run) close() {
	r.Host.Leave()
	r.Close()
	r.over, r.ready, r.missed, r.waits, r.open, r.thrownAt, r.continuedFrom = true, nil, nil, nil, nil, nil, nil
}

// checkMemo ends the program if a save has failed.
func (r *Run) checkMemo(s *Step) {
	if err := r.Err(); err != nil {
		r.Host.Halt(Crash{Code: tracer.CodeMemo, At: s.place(), Text: err.Error()})
	}
}

// await hands over what is ready and turns the event loop, until done or until the
// program crashes. It reports false if the loop becomes empty first.
func (r *Run) await(done func() bool) bool {
	for drained := false; r.alive(); {
		switch {
		case !drained && len(r.ready) == 0:
			r.Host.Drain()
			drained = true
		case drained && r.continuedFrom != nil:
			r.warnOfContinuing()
		case r.result != nil && !r.checked:
			r.checked = true
			r.warnOfUnawaited()
		case len(r.ready) > 0:
			s := r.ready[0]
			r.Take(s)
			s.Settle()
			drained = false
		case done():
			return true
		case !r.Host.Turn():
			return false
		}
	}
	return true
}

// awaitStop waits until the workflow has returned, has called a new step, or can only
// wait, which includes waiting for the begun steps. It returns the steps to begin.
// A run that has returned needs none of its sleeps and waits.
func (r *Run) awaitStop(begun ...*Step) []*Step {
	stopped := func() bool {
		return r.result != nil || len(r.missed) > 0 || slices.ContainsFunc(begun, (*Step).Finished) ||
			len(r.waits)+len(begun) > 0 && !r.Host.Observe().awaitsTimer()
	}
	if !r.await(stopped) {
		r.Host.Halt(Deadlock("the workflow", Place{Line: r.Hints.WorkflowLine}, r.Host.AwaitLines(nil)))
	}
	unfinished := r.missed
	if r.result == nil {
		unfinished = append(unfinished, r.waits...)
	}
	if r.missed, r.waits = nil, nil; !r.alive() {
		return nil
	}
	return unfinished
}

// A batch is a group of steps that start together. It ends when each one is saved or is waiting.
type batch struct {
	attempts replay.Attempts[*Step]
	calling  []*Step
	done     func(*Step)
}

// execute begins the steps, and calls done with each as soon as it is saved or waiting.
func (r *Run) execute(steps []*Step, done func(*Step)) {
	for _, together := range replay.InTurn(r.Run, steps, func(s *Step) replay.Key { return s.Key }) {
		b := &batch{done: done}
		r.batch = b
		for _, s := range together {
			if r.alive() {
				backoff, again := r.Begin(&s.Call)
				r.proceed(s, backoff, again)
			}
		}
		isDue := func() bool { return len(b.attempts) > 0 && !b.attempts[0].Due.After(r.Clock.Now()) }
		for r.alive() && len(b.attempts)+len(b.calling) > 0 {
			switch {
			case isDue():
				r.attempt(b.attempts.Next())
			case len(b.calling) == 0: // sleep only now, so as not to delay the timers of running steps
				r.Clock.Sleep(b.attempts[0].Due.Sub(r.Clock.Now()).Round(time.Millisecond))
				r.attempt(b.attempts.Next())
			case !r.await(func() bool { return len(b.calling) == 0 || isDue() }):
				s := b.calling[0]
				r.Host.Halt(Deadlock(fmt.Sprintf("step %q", s.Key.ID), s.place(), r.Host.AwaitLines(s)))
			}
		}
		r.await(func() bool { return true }) // run any callbacks that the last step queued
	}
	r.batch = nil
}

// proceed schedules another attempt of s if again is set, and otherwise marks s as done.
func (r *Run) proceed(s *Step, backoff time.Duration, again bool) {
	switch r.checkMemo(s); {
	case !r.alive():
	case again:
		r.batch.attempts.Add(s, r.Clock.Now().Add(backoff))
	default:
		r.batch.done(s)
	}
}

func (r *Run) attempt(s *Step) {
	r.batch.calling = append(r.batch.calling, s)
	if fault := r.Attempt(&s.Call); fault != nil {
		r.attempted(s, nil, fault)
	} else {
		s.Attempt()
	}
}

// Attempted notes what a step's function returned or threw.
func (r *Run) Attempted(s *Step, result Result) {
	var err error
	switch {
	case slices.Contains(result.Classes, "NonRetriableError"):
		err = replay.Permanent{Err: errors.New(result.Message)}
	case result.Threw:
		err = errors.New(result.Message)
	case result.Failure != "":
		err = replay.Permanent{Err: fmt.Errorf("the result cannot be saved as JSON: %s", result.Failure)}
	case result.Lost != "":
		r.WarnNotPlain(&s.Call, result.Lost)
	}
	r.attempted(s, []byte(result.JSON), err)
}

func (r *Run) attempted(s *Step, value []byte, err error) {
	r.batch.calling = slices.DeleteFunc(r.batch.calling, func(other *Step) bool { return other == s })
	backoff, again := r.Run.Attempted(&s.Call, value, err)
	r.proceed(s, backoff, again)
}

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
