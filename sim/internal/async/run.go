package async

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"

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
