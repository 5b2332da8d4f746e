package lab

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"reentry/sim/internal/observe/census"
	"reentry/sim/internal/replay"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// receive handles one message from the child.
func (v *invocation) receive(e tracer.Event) (err error) {
	v.replaying = wire.Replayed(e.Kind)
	if e.Kind == wire.Output {
		return v.print([]byte(e.Text), e)
	}
	v.output.flush(v.record, e.Kind == tracer.Enter || e.Kind == tracer.Return)
	switch e.Kind {
	case wire.Hello:
		v.files = census.Files{Program: e.Text, Module: string(e.Code)}
		v.autopsy.file, v.startUp = e.Text, time.Since(v.began)
		v.session.mu.Lock()
		v.session.trace.Header.Go = e.Value
		v.session.mu.Unlock()
	case wire.Node:
		v.nodeID.Store(int64(e.Count))
		v.session.mu.Lock()
		v.session.trace.Header.Node = e.Value
		v.session.mu.Unlock()
	case wire.Refused:
		refusal := &Refusal{Text: e.Text}
		_ = json.Unmarshal([]byte(e.Value), &refusal.Choices) // the child wrote it
		return v.refuse(refusal)
	case wire.Chosen:
		err = v.admit(e.Text)
	case tracer.Source:
		if text, known := v.session.imported[e.Text]; !known || text != e.Value {
			v.session.imported[e.Text], v.session.sourced[e.Text] = e.Value, true
			err = v.observe(e)
		}
	case wire.Result:
		v.result = tracer.JSON(e.Value)
	case wire.Done:
		if v.done = new(e); v.session.keepsProcesses() {
			return errParted
		}
	case tracer.Stop:
		if e.Code == tracer.CodeEngine {
			return v.observe(e)
		}
		err = v.locate(e)
	case wire.Save:
		err = v.save(e)
	case tracer.Warning:
		if e.Code == tracer.CodeRefusedEvent {
			err = v.keep(e.Step, v.session.memo.discard(e.Count-1))
		}
		err = cmp.Or(err, v.observe(e))
	default:
		err = v.observe(e)
	}
	if err == nil && v.given.Acknowledged(e) {
		_, _ = v.child.Write([]byte{wire.GoOn}) // if it has died, its output ends
	}
	return err
}

// locate takes a JavaScript child's word for where it was when it was asked to quit.
func (v *invocation) locate(stop tracer.Event) error {
	v.end(tracer.Event{Kind: tracer.Crash, Code: tracer.CodeKilled, Text: "its process was told to quit"}, nil) // unless by the host
	v.mu.Lock()
	defer v.mu.Unlock()
	if stop.Line != 0 {
		v.verdict.File, v.verdict.Line, v.verdict.Text = stop.File, stop.Line, v.verdict.Text+", "+stop.Text
	}
	return errEnded
}

func (v *invocation) save(message tracer.Event) error {
	key, record := wire.Saved(message)
	call := v.asked[key]
	if limit := v.session.spec.Limits.Result; message.Count > 0 {
		return v.stopAt(call, tracer.CodeResult, fmt.Sprintf("the result of step %q has %s, past the limit of %s",
			key.ID, inBytes(int64(message.Count)), inBytes(limit)))
	}
	finished := record.Until.IsZero()
	if finished && v.session.traps.crashes(beforeSave, key) {
		return v.crashAt(call, fmt.Sprintf("killed between the effect of step %q and its save", key.ID))
	}
	if err := v.keep(key.ID, cmp.Or(v.session.signMemo(), v.session.memo.save(key, record))); err != nil {
		return err
	}
	if finished {
		saved := savedEvent(tracer.MemoSave, key, record)
		saved.Run, saved.Line, saved.File = v.lastRun, call.Line, call.File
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
		e.Process = v.child.ID()
	}
	if err := v.spend(e); err != nil {
		return err
	}
	v.record(e)
	v.autopsy.note(e)
	s.traps.note(e)

	key := keyOf(e)
	switch e.Kind {
	case tracer.Enter:
		if v.lastRun == tracer.NoRun {
			close(v.entered)
		}
		v.lastRun = e.Run
	case tracer.MemoMiss:
		v.misses++
		if v.asked[key] = e; s.traps.crashes(beforeStep, key) {
			return v.crashAt(e, fmt.Sprintf("killed before step %q", e.Step))
		}
	case tracer.MemoSave:
		delete(v.asked, key)
		v.untold = slices.DeleteFunc(v.untold, func(saved tracer.Event) bool { return keyOf(saved) == key })
		if s.traps.crashes(afterSave, key) {
			return v.crashAt(e, fmt.Sprintf("killed after step %q was saved", e.Step))
		}
	case tracer.Clock:
		jump, _ := time.ParseDuration(e.Value) // the child wrote it
		return v.keep("", s.memo.advance(jump))
	case tracer.Effect:
		if e.State == tracer.StateDone {
			return v.keep(e.Step, s.memo.addEffect(e.Text, e.Value))
		}
	}

	if s.checker.Stalled() {
		return v.stopAt(e, tracer.CodeNondeterminism, fmt.Sprintf(
			"it can never finish: %d runs in a row each saved a step that no later run asked for", replay.MaxStalledRuns))
	}
	return nil
}

// keep ends the child if the memo could not be written.
func (v *invocation) keep(step string, err error) error {
	if err == nil {
		return nil
	}
	v.end(tracer.Event{Kind: tracer.Stop, Code: tracer.CodeMemo, Step: step, Text: err.Error()}, err)
	return errEnded
}

// refuse ends a child that must not run the program.
func (v *invocation) refuse(refusal *Refusal) error {
	refusal.Text = v.session.secrets.Hide(refusal.Text)
	v.end(tracer.Event{Kind: tracer.Stop, Code: tracer.CodeRefused, Text: refusal.Text}, refusal)
	return errEnded
}

// crashAt has the child killed while it waits to be acknowledged.
func (v *invocation) crashAt(call tracer.Event, text string) error {
	v.end(tracer.Event{Kind: tracer.Crash, Code: tracer.CodeKilled, Text: text, Step: call.Step, Repeat: call.Repeat, Line: call.Line, File: call.File}, nil)
	if v.session.keepsProcesses() {
		_, _ = v.child.Write([]byte{wire.Abandon})
		return errParted
	}
	return errEnded
}

func (v *invocation) stopAt(call tracer.Event, limit tracer.Code, text string) error {
	v.end(tracer.Event{Kind: tracer.Stop, Code: limit, Text: text, Step: call.Step, Repeat: call.Repeat, Line: call.Line, File: call.File}, nil)
	return errEnded
}

// print handles bytes that the workflow, or the runtime, printed. From has the
// line, the goroutine and the frames, where they are known.
func (v *invocation) print(text []byte, from tracer.Event) error {
	limits := v.session.spec.Limits
	fits := text[:max(0, min(int64(len(text)), limits.Output-v.spent.output))]
	v.spent.output += int64(len(text))
	v.spent.events += v.output.add(fits, tracer.Event{
		Kind: tracer.Print, Run: v.lastRun, Line: from.Line, Goroutine: from.Goroutine, Inside: from.Inside, Micros: v.micros,
	})
	if err := v.checkSpending(tracer.Event{Line: v.output.lastLine}); err != nil {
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
