package lab

import (
	"context"
	"errors"
	"time"

	"reentry/sim"
	"reentry/tracer"
)

// Do acts, and then runs the workflow as far as it goes. However the workflow
// ends, that is the trace's outcome. An error is the lab's own: it could not
// build, start or save, or ctx ended.
func (s *Session) Do(ctx context.Context, a Action) error {
	s.acting.Lock()
	defer s.acting.Unlock()
	defer s.tellUnheard(false)
	return s.do(ctx, a)
}

func (s *Session) do(ctx context.Context, a Action) error {
	if s.closing.Err() != nil {
		return errors.New("the session is closed")
	}
	if s.code.isTrial() && (a.String() != "run" || s.outcome() != "") {
		return errOnlyRun
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.closing, cancel)()

	for _, part := range a.Parts() {
		if err := s.act(ctx, s.revealed(part)); err != nil {
			return err
		}
	}
	s.checker.ResetStallCount()
	var err error
	switch {
	case a.isNews() && s.outcome() == tracer.Failed:
	case a.pass != 0:
		err = s.pass(ctx, a.pass)
	default:
		err = s.invoke(ctx, a.deadline, &spending{})
	}
	if s.traps.dropSprung(); s.ended() {
		if orphaned := s.checker.Ended(); orphaned != nil {
			s.record(*orphaned)
		}
		s.disarm()
	}
	s.recordSources()
	return err
}

// Finish does a session's last actions, and then warns of each crash, failure
// and given result whose step has not come up.
func (s *Session) Finish(ctx context.Context, actions ...Action) error {
	s.acting.Lock()
	defer s.acting.Unlock()
	for _, action := range actions {
		if err := s.do(ctx, action); err != nil {
			return err
		}
	}
	s.disarm()
	return nil
}

func (s *Session) disarm() {
	s.tellUnheard(true)
	for _, warning := range s.traps.disarm() {
		s.record(warning)
	}
}

// act does what comes before the workflow is run.
func (s *Session) act(ctx context.Context, a Action) (err error) {
	event := tracer.Event{Run: tracer.NoRun}
	switch {
	case a.deploy != nil:
		event.Kind, err = tracer.Deploy, s.deploy(ctx, *a.deploy)
		event.Text, event.Value = s.code.File, s.code.Source
	case a.advance != 0:
		event.Kind, event.Value, err = tracer.Clock, a.advance.String(), s.memo.advance(a.advance)
	case a.event != "":
		event.Kind, event.Step, event.Value = tracer.Signal, a.event, tracer.Preview(a.payload)
		err = s.memo.send(sim.Signal{Name: a.event, Value: a.payload, At: s.now()}, s.spec.Limits.Result)
	case a.order != nil:
		s.turns = a.order
	case a.cancel:
		event.Kind, err = tracer.Cancel, s.memo.cancel(s.now())
	}
	if err != nil {
		return err
	}
	if s.lastExit != nil {
		s.record(*s.lastExit)
		s.lastExit = nil
	}
	s.record(event) // a trace passes over an event of no kind
	s.traps.arm(a)
	return nil
}

func (s *Session) deploy(ctx context.Context, p Program) error {
	if p.language() != s.code.language() {
		return errors.New("a deploy cannot change the workflow's language")
	}
	code, err := s.prepare(ctx, p, s.code.interrupt)
	if err != nil {
		return err
	}
	s.code.release()
	s.code = code
	clear(s.warned)
	return nil
}

// invoke starts processes until the workflow can go no further.
func (s *Session) invoke(ctx context.Context, deadline time.Duration, spent *spending) error {
	for {
		v := &invocation{session: s, deadline: deadline, spent: spent}
		if outcome, cause, err := v.run(ctx); outcome != "" {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.trace.Summary.Outcome, s.trace.Summary.Cause, s.trace.Summary.Result = outcome, cause, v.result
			return err
		}
	}
}

// pass moves the clock on by d, and stops at each wake-up to run the workflow.
func (s *Session) pass(ctx context.Context, d time.Duration) (err error) {
	spent, began := &spending{}, s.memo.state.Ahead
	left := func() time.Duration { return d - (s.memo.state.Ahead - began) }
	if s.outcome() != tracer.Waiting {
		err = s.invoke(ctx, 0, spent)
	}
	for err == nil && s.outcome() == tracer.Waiting && left() > 0 {
		due := s.untilWakeUp()
		jump := min(due, left())
		if err = s.act(ctx, Action{advance: jump}); err == nil && !s.now().Before(s.wakeUp) {
			err = s.invoke(ctx, 0, spent)
		}
	}
	return err
}

// untilWakeUp rounds up, so that a clock that ticks is not moved by odd nanoseconds.
func (s *Session) untilWakeUp() time.Duration {
	due, unit := max(s.wakeUp.Sub(s.now()), 0), time.Millisecond
	if due > time.Minute {
		unit = time.Second
	}
	return max(due, (due + unit - 1).Truncate(unit))
}

func (s *Session) now() time.Time { return s.memo.now(s.epoch) }

func (s *Session) outcome() tracer.Outcome { return s.trace.Summary.Outcome }

func (s *Session) ended() bool {
	return s.outcome() == tracer.Completed || s.outcome() == tracer.Failed
}
