package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"reentry/sim"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// Do performs an action, and then runs the workflow as far as it goes. A workflow that fails or crashes is
// not an error: see the trace's outcome. An error means that the lab could not build, start or save, or
// that ctx ended.
func (s *Session) Do(ctx context.Context, a Action) error {
	s.acting.Lock()
	defer s.acting.Unlock()
	defer s.warnOfUnusedSignals(false)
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

	if _, err := os.Stat(s.code.path); s.code.path != "" && err != nil { // the build folder is only a cache
		if err := s.lab.findBinary(ctx, &s.code, s.spec); err != nil {
			return err
		}
	}
	for _, part := range a.Parts() {
		if err := s.act(ctx, s.revealed(part)); err != nil {
			return err
		}
	}
	s.checker.ResetStallCount()
	var err error
	switch {
	case a.isExternal() && s.outcome() == tracer.Failed:
	case a.pass != 0:
		err = s.pass(ctx, a.pass)
	default:
		err = s.invoke(ctx, a.deadline, &usage{})
	}
	s.traps = slices.DeleteFunc(s.traps, func(t *trap) bool { return t.fired })
	if s.outcome() == tracer.Completed || s.outcome() == tracer.Failed {
		if orphaned := s.checker.Ended(); orphaned != nil {
			s.record(*orphaned)
		}
		s.disarm()
	}
	s.recordSources()
	return err
}

// Finish performs a session's last actions, and then warns about each crash, failure and given result
// whose step was never reached.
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

// disarm drops every trap, and warns about each whose step was never reached.
func (s *Session) disarm() {
	s.warnOfUnusedSignals(true)
	for _, trap := range s.traps {
		if !trap.reached {
			s.record(tracer.Event{
				Kind: tracer.Warning, Code: tracer.CodeUnreached, Run: tracer.NoRun, Step: trap.fault.Step,
				Text: fmt.Sprintf("%s did nothing, because no step %q was due to run. Check the step's ID.", trap.what, trap.fault.Step),
			})
		}
	}
	s.traps = nil
}

// act applies an action to the session, without running the workflow.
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
		if err = checkValue("the event's value", a.payload, s.spec.Limits.Result); err == nil {
			signal := sim.Signal{Name: a.event, Value: a.payload, At: s.now()}
			err = s.memo.change(func(state *wire.State) { state.Inbox = append(slices.Clip(state.Inbox), signal) })
		}
	case a.order != nil:
		s.turns = a.order
	case a.cancel: // only the first request counts
		event.Kind, err = tracer.Cancel, s.memo.change(func(state *wire.State) { state.Cancelled = cmp.Or(state.Cancelled, s.now()) })
	}
	if err != nil {
		return err
	}
	if s.lastExit != nil {
		s.record(*s.lastExit)
		s.lastExit = nil
	}
	s.record(event) // a trace ignores an event with no kind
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
	s.code = code
	clear(s.warned)
	return nil
}

// invoke starts children until the workflow can go no further.
func (s *Session) invoke(ctx context.Context, deadline time.Duration, used *usage) error {
	for {
		v := &invocation{session: s, deadline: deadline, used: used}
		if outcome, cause, err := v.run(ctx); outcome != "" {
			s.editTrace(func(t *tracer.Trace) { t.Summary.Outcome, t.Summary.Cause, t.Summary.Result = outcome, cause, v.result })
			return err
		}
	}
}

// pass moves the clock forward by d, and stops at each wake-up to run the workflow.
func (s *Session) pass(ctx context.Context, d time.Duration) (err error) {
	used, began := &usage{}, s.memo.state.Ahead
	left := func() time.Duration { return d - (s.memo.state.Ahead - began) }
	if s.outcome() != tracer.Waiting {
		err = s.invoke(ctx, 0, used)
	}
	for err == nil && s.outcome() == tracer.Waiting && left() > 0 {
		jump := min(s.untilWakeUp(), left())
		if err = s.act(ctx, Action{advance: jump}); err == nil && !s.now().Before(s.wakeUp) {
			err = s.invoke(ctx, 0, used)
		}
	}
	return err
}

// untilWakeUp rounds up, so that a running clock is moved by a round duration.
func (s *Session) untilWakeUp() time.Duration {
	due, unit := max(s.wakeUp.Sub(s.now()), 0), time.Millisecond
	if due > time.Minute {
		unit = time.Second
	}
	return max(due, (due + unit - 1).Truncate(unit))
}

func (s *Session) now() time.Time { return wire.Now(s.epoch, s.memo.state.Ahead) }

func (s *Session) outcome() tracer.Outcome { return s.trace.Summary.Outcome }

// IsInngest reports whether the session has run an Inngest function.
func (s *Session) IsInngest() bool { return s.function != "" }
