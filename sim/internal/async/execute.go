package async

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"reentry/sim/internal/replay"
)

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
