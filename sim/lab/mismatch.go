package lab

import (
	"fmt"
	"maps"
	"slices"

	"reentry/sim/internal/wire"
	"reentry/sim/lab/near"
	"reentry/tracer"
)

// This file warns about an event or a memo that was given to the wrong workflow.

// A signalLog records which events were sent in a session, and which were waited for.
type signalLog struct {
	sent   []string
	waited map[string]bool
}

func (l *signalLog) note(e tracer.Event) {
	switch {
	case e.Kind == tracer.Signal:
		l.sent = append(l.sent, e.Step)
	case (e.Kind == tracer.Wait || e.Kind == tracer.Woke) && e.State != tracer.StateSleep:
		l.waited[e.Awaited()] = true
	case e.Kind == tracer.Note && e.State != "": // a cancelOn matched it
		l.waited[string(e.State)] = true
	}
}

// warnOfUnusedSignals warns about each event that nothing has waited for. Sending an event early is fine, so
// until the last action it only warns about a likely typo.
func (s *Session) warnOfUnusedSignals(last bool) {
	l := &s.signals
	l.sent = slices.DeleteFunc(l.sent, func(name string) bool {
		meant := near.Names(name, slices.Sorted(maps.Keys(l.waited)))
		text := fmt.Sprintf("Nothing waits for the event %q.", name)
		switch {
		case l.waited[name]:
			return true
		case len(meant) > 0:
			text = fmt.Sprintf("Nothing waits for the event %q. Did you mean %q?", name, meant[0])
		case !last:
			return false
		}
		s.record(tracer.Event{Kind: tracer.Warning, Code: tracer.CodeUnheardEvent, Run: tracer.NoRun, Step: name, Text: text})
		return true
	})
}

// warnOfOtherFile warns if another file saved the memo's steps. The workflow still runs, as after a
// deploy.
func (s *Session) warnOfOtherFile() {
	if file := s.memo.state.File; file != "" && s.code.Path != "" && file != s.code.Path {
		s.record(tracer.Event{Kind: tracer.Warning, Code: tracer.CodeOtherFile, Run: tracer.NoRun, Text: fmt.Sprintf(
			"This memo was made by %s, so a step with the same ID gets that file's result, as after a deploy. "+
				"For another workflow, use another memo.", file)})
	}
}

// checkFunction refuses to run an Inngest function on the saved steps of another. The child waits for the
// answer.
func (v *invocation) checkFunction(function string) error {
	s := v.session
	if owner := s.memo.opened.Function; s.function != "" || owner == "" || owner == function {
		s.function = function // after the first, only a deploy changes it
		return nil
	}
	// Undo the events, clock moves and cancellation that were meant for the other function.
	if err := v.checkSaved("", s.memo.change(func(state *wire.State) { *state = s.memo.opened })); err != nil {
		return err
	}
	return v.refuse(&Refusal{Text: fmt.Sprintf(
		"cannot use %s as a memo for the function %q: it holds the steps of %q. Give each function a file of its own",
		s.spec.DB, function, s.memo.opened.Function)})
}
