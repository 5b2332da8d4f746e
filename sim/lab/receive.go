package lab

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"reentry/sim"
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
	if e.Kind == tracer.Enter || e.Kind == tracer.Return {
		v.output.endPartial()
	}
	v.output.flush(v.record, 0)
	switch e.Kind {
	case wire.Hello:
		v.files = census.Files{Program: e.Text, Module: string(e.Code)}
		v.analyzer.file, v.startUp = e.Text, time.Since(v.began)
		v.session.editTrace(func(t *tracer.Trace) { t.Header.Go = e.Value })
	case wire.Node:
		v.nodeID.Store(int64(e.Count))
		v.session.editTrace(func(t *tracer.Trace) { t.Header.Node = e.Value })
	case wire.Refused:
		refusal := &Refusal{Text: e.Text}
		_ = json.Unmarshal([]byte(e.Value), &refusal.Choices)       // the child wrote it
		if err := v.refuse(refusal); !v.session.reusesProcesses() { // the job ends by itself, and its Node is worth keeping
			return err
		}
	case wire.Chosen:
		err = v.checkFunction(e.Text)
	case tracer.Source:
		if text, known := v.session.imported[e.Text]; !known || text != e.Value {
			v.session.imported[e.Text], v.session.sourced[e.Text] = e.Value, true
			err = v.observe(e)
		}
	case wire.Written:
		v.session.written[e.Text] = e.Value
	case wire.Result:
		v.result = tracer.JSON(e.Value)
	case wire.Done:
		if v.done = new(e); v.session.reusesProcesses() {
			return errJobDone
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
			err = v.checkSaved(e.Step, v.session.memo.discard(e.Count-1))
		}
		err = cmp.Or(err, v.observe(e))
	default:
		err = v.observe(e)
	}
	if err == nil && v.given.Acknowledged(e) {
		_, _ = v.child.Write([]byte{wire.GoOn}) // if it has died, the next read ends
	}
	return err
}

// locate adds the line that a JavaScript child reports when it is asked to quit.
func (v *invocation) locate(stop tracer.Event) error {
	v.end(tracer.Event{Kind: tracer.Crash, Code: tracer.CodeKilled, Text: "its process was asked to quit"}, nil) // unless the parent already has a reason
	v.mu.Lock()
	defer v.mu.Unlock()
	if stop.Line != 0 {
		v.stopReason.File, v.stopReason.Line, v.stopReason.Text = stop.File, stop.Line, v.stopReason.Text+"; "+stop.Text
	}
	return errEnded
}

func (v *invocation) save(message tracer.Event) error {
	key, record := wire.Saved(message)
	s, call := v.session, v.asked[key]
	if limit := s.spec.Limits.Result; message.Count > 0 {
		return v.stopAt(call, tracer.CodeResult, fmt.Sprintf("the result of step %q has %s, past the limit of %s",
			key.ID, formatBytes(int64(message.Count)), formatBytes(limit)))
	}
	finished := record.Until.IsZero()
	if finished && s.traps.crashes(beforeSave, key) {
		return v.crashAt(call, fmt.Sprintf("killed between the effect of step %q and its save", key.ID))
	}
	owned := s.memo.change(func(state *wire.State) { state.File, state.Function = s.code.Path, s.function })
	if err := v.checkSaved(key.ID, cmp.Or(owned, s.memo.save(key, record))); err != nil {
		return err
	}
	if finished {
		at := replay.Call{Key: key, Run: v.lastRun, Line: call.Line, File: call.File}
		v.unreported = append(v.unreported, at.ResultEvent(tracer.MemoSave, record))
	}
	return nil
}

// observe records an event from the child, and acts on it.
func (v *invocation) observe(e tracer.Event) error {
	s := v.session
	if e.Run != tracer.NoRun {
		e.Run += v.firstRun
	}
	if e.Kind == tracer.Enter && s.spec.Durable {
		e.Process = v.child.ID()
	}
	if err := v.count(e); err != nil {
		return err
	}
	v.record(e)
	v.analyzer.note(e)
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
		v.unreported = slices.DeleteFunc(v.unreported, func(saved tracer.Event) bool { return keyOf(saved) == key })
		if s.traps.crashes(afterSave, key) {
			return v.crashAt(e, fmt.Sprintf("killed after step %q was saved", e.Step))
		}
	case tracer.Clock:
		jump, _ := time.ParseDuration(e.Value) // the child wrote it
		return v.checkSaved("", s.memo.advance(jump))
	case tracer.Effect:
		if e.State == tracer.StateDone && (e.Code == "" || e.Value != "") { // a memo keeps no code, so a harmless repeat would load as a duplicate
			if err := v.checkSaved(e.Step, s.memo.addEffect(e.Text, e.Value)); err != nil {
				return err
			}
		}
		if e.Step == "" && s.traps.crashes(afterSave, sim.Key{ID: e.Text}) { // code without steps has no other exact point
			return v.crashAt(e, fmt.Sprintf("killed after the effect %q", e.Text))
		}
	}

	if s.checker.Stalled() {
		return v.stopAt(e, tracer.CodeNondeterminism, fmt.Sprintf(
			"it can never finish: %d runs in a row each saved a step that no later run asked for", replay.MaxStalledRuns))
	}
	return nil
}

// checkSaved ends the child if the memo could not be written.
func (v *invocation) checkSaved(step string, err error) error {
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

// crashAt kills the child while it waits for an acknowledgement.
func (v *invocation) crashAt(call tracer.Event, text string) error {
	v.end(tracer.Event{Kind: tracer.Crash, Code: tracer.CodeKilled, Text: text, Step: call.Step, Repeat: call.Repeat, Line: call.Line, File: call.File}, nil)
	if v.session.reusesProcesses() {
		_, _ = v.child.Write([]byte{wire.Abandon})
		return errJobDone
	}
	return errEnded
}

func (v *invocation) stopAt(call tracer.Event, limit tracer.Code, text string) error {
	v.end(tracer.Event{Kind: tracer.Stop, Code: limit, Text: text, Step: call.Step, Repeat: call.Repeat, Line: call.Line, File: call.File}, nil)
	return errEnded
}

// print handles bytes that the workflow or the runtime printed. The from event has the line, goroutine and
// frames, if they are known.
func (v *invocation) print(text []byte, from tracer.Event) error {
	limits := v.session.spec.Limits
	fits := text[:max(0, min(int64(len(text)), limits.Output-v.used.output))]
	v.used.output += int64(len(text))
	v.used.events += v.output.add(fits, tracer.Event{
		Kind: tracer.Print, Run: v.lastRun, Line: from.Line, Goroutine: from.Goroutine, Inside: from.Inside, Micros: v.micros,
	})
	if err := v.checkLimits(tracer.Event{Line: v.output.lastLine}); err != nil {
		return err
	}
	if len(v.output.lines) > maxHeldBack {
		if v.output.reportStart() >= 0 {
			return errEnded // a crash report on thousands of goroutines adds nothing after its start
		}
		v.output.flush(v.record, 100) // the last lines may be the start of a crash report
	}
	return nil
}
