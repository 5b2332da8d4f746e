package lab

import (
	"fmt"
	"slices"
	"time"

	"reentry/sim"
	"reentry/sim/internal/replay"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// receive handles one message from the child.
func (v *invocation) receive(e tracer.Event) (err error) {
	v.replaying = e.Kind == tracer.MemoHit || e.Kind == tracer.Finalized
	if e.Kind == wire.Hint {
		v.output.hint = e
		return nil
	}
	v.output.flush(v.record, e.Kind == tracer.Enter || e.Kind == tracer.Return)
	switch e.Kind {
	case wire.Hello:
		v.autopsy.file, v.startUp = e.Text, time.Since(v.began)
		v.session.mu.Lock()
		v.session.trace.Header.Go = e.Value
		v.session.mu.Unlock()
	case wire.Done:
		v.done = new(e)
	case wire.Save:
		err = v.save(e)
	default:
		err = v.observe(e)
	}
	if err == nil && wire.Acknowledged(e.Kind) {
		_, _ = v.process.in.Write([]byte{0}) // if it has died, its output ends
	}
	return err
}

func (v *invocation) save(message tracer.Event) error {
	key := sim.Key{ID: message.Step, Repeat: message.Repeat}
	call, isWait := v.asked[key], message.Code != ""
	if limit := v.session.spec.Limits.Result; message.Count > 0 {
		return v.stopAt(call, "result", fmt.Sprintf("the result of step %q has %s, past the limit of %s",
			key.ID, inBytes(int64(message.Count)), inBytes(limit)))
	}
	if !isWait && v.crashesAt(beforeSave, key.ID) {
		return v.crashAt(call, fmt.Sprintf("killed between the effect of step %q and its save", key.ID))
	}
	if err := v.session.memo.save(message); err != nil {
		v.end(tracer.Event{Kind: tracer.Stop, Code: "memo", Step: key.ID, Text: err.Error()}, err)
		return errEnded
	}
	if !isWait {
		saved := savedEvent(tracer.MemoSave, message)
		saved.Run, saved.Line = v.lastRun, call.Line
		v.untold = append(v.untold, saved)
	}
	return nil
}

// observe records an event of the child's, and acts on it.
func (v *invocation) observe(e tracer.Event) error {
	s := v.session
	if e.Run != tracer.NoRun {
		e.Run += v.firstRun
	}
	if e.Kind == tracer.Enter && s.spec.Durable {
		e.Process = v.process.id()
	}
	if err := v.spend(e); err != nil {
		return err
	}
	v.record(e)
	v.autopsy.note(e)

	key := sim.Key{ID: e.Step, Repeat: e.Repeat}
	switch e.Kind {
	case tracer.Enter:
		if v.lastRun == tracer.NoRun {
			close(v.entered)
		}
		v.lastRun = e.Run
	case tracer.MemoMiss:
		v.action.reached = v.action.reached || e.Step == v.action.step
		if v.asked[key] = e; v.crashesAt(beforeStep, e.Step) {
			return v.crashAt(e, fmt.Sprintf("killed before step %q", e.Step))
		}
	case tracer.StepRun:
		if e.Step == v.action.step && v.action.failures > 0 {
			v.action.failures-- // for the next process; this one counts its own
		}
	case tracer.MemoSave:
		delete(v.asked, key)
		v.untold = slices.DeleteFunc(v.untold, func(saved tracer.Event) bool { return saved.Step == e.Step && saved.Repeat == e.Repeat })
		if v.crashesAt(afterSave, e.Step) {
			return v.crashAt(e, fmt.Sprintf("killed after step %q was saved", e.Step))
		}
	case tracer.Clock:
		jump, _ := time.ParseDuration(e.Value) // the child wrote it
		if err := s.memo.advance(jump); err != nil {
			v.end(tracer.Event{Kind: tracer.Stop, Code: "memo", Text: err.Error()}, err)
			return errEnded
		}
	}

	if s.checker.Hopeless() {
		return v.stopAt(e, "nondeterminism", fmt.Sprintf(
			"it can never finish: %d runs in a row each saved a step that no later run asked for", replay.HopelessRuns))
	}
	return nil
}

func (v *invocation) crashesAt(point crashPoint, step string) bool {
	return v.action.crash == point && v.action.step == step
}

// crashAt has the child killed while it waits to be acknowledged.
func (v *invocation) crashAt(call tracer.Event, text string) error {
	v.end(tracer.Event{Kind: tracer.Crash, Code: "killed", Text: text, Step: call.Step, Repeat: call.Repeat, Line: call.Line}, nil)
	return errEnded
}

func (v *invocation) stopAt(call tracer.Event, limit, text string) error {
	v.end(tracer.Event{Kind: tracer.Stop, Code: limit, Text: text, Step: call.Step, Repeat: call.Repeat, Line: call.Line}, nil)
	return errEnded
}

// receiveOutput handles bytes that the workflow, or the runtime, printed.
func (v *invocation) receiveOutput(text []byte) error {
	limits := v.session.spec.Limits
	fits := text[:max(0, min(int64(len(text)), limits.Output-v.spent.output))]
	v.spent.output += int64(len(text))
	v.spent.events += v.output.add(fits, v.lastRun, v.micros)
	if err := v.checkSpending(v.output.lastHinted); err != nil {
		return err
	}
	if v.output.overflows() {
		if v.output.reportStart() >= 0 {
			return errEnded // the rest of a report on thousands of goroutines says nothing new
		}
		v.output.flushOldest(v.record)
	}
	return nil
}
