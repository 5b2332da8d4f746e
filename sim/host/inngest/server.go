// Package inngest plays the part of Inngest's server, on the replay core.
//
// It speaks the protocol of docs/SDK_SPEC.md in inngest/inngest to the user's own
// SDK, which runner/inngest.js serves. Each call request is one run, and an
// [execution] is all the runs of one function, from its event to its result.
package inngest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"reentry/sim/internal/async"
	"reentry/sim/internal/replay"
	"reentry/sim/js"
	"reentry/tracer"
)

// A Host connects the server to the SDK and to the trace.
type Host interface {
	// Call runs a handler in the runner. It reports false if the handler can never finish.
	Call(op string, args, reply any) bool // both are sent as JSON
	Locate(stack string) async.Place
	Emit(tracer.Event)
	Halt(async.Crash) // does not return
}

// A Memo can list its records, since each request carries all of a function's results.
type Memo interface {
	replay.Memo
	All() iter.Seq2[replay.Key, replay.Record]
}

// A Server runs one function, and any that it starts, until they end or wait.
type Server struct {
	Engine *replay.Engine
	User   json.RawMessage // of the triggering event

	host      Host
	opts      js.Options
	functions map[string]Function // by slug
	memo      Memo
	script    Memo // nil except in a reference run

	executions []*execution // the chosen function's is first
	requests   []*request
	sent       []replay.Signal // by the functions, in this process
	pending    pendingOrders
	progress   int // incremented whenever an execution has new work
}

// New returns a Server that has made no request. The options' memo must be a [Memo].
func New(host Host, opts js.Options, functions []Function) *Server {
	s := &Server{host: host, opts: opts, functions: map[string]Function{}, memo: opts.Memo.(Memo)}
	s.script, _ = replay.SettingsOf(s.memo).Script.(Memo)
	for _, fn := range functions {
		s.functions[fn.Slug] = fn
	}
	opts.Inbox = nil                   // the server matches events itself
	opts.World.Cancelled = time.Time{} // Inngest cancels a function without entering it
	if opts.World.Given != nil {
		opts.World.Given = s.given
	}
	s.Engine = async.NewEngine(opts.Options, s.emit)
	return s
}

// Run takes a function as far as it goes. Its error is the cause of any outcome but [tracer.Completed].
func (s *Server) Run(fn Function) (tracer.Outcome, error) {
	if s.script != nil && loadState(s.script, "").SDKDependent {
		return tracer.Stopped, errors.New("it depends on how the SDK replays it, so it cannot run without interrupts")
	}
	root := s.open(fn, replay.Key{}, "", fn.trigger(s.opts.World.Input, s.User))
	s.reopenOthers()
	for seen := -1; seen != s.progress; {
		seen = s.progress
		for i := 0; i < len(s.executions); i++ { // the list grows during the loop
			s.executions[i].drive()
		}
	}
	if slices.ContainsFunc(s.executions, func(x *execution) bool { return x.end == nil }) {
		return tracer.Waiting, s.waiting()
	}
	if root.end.failure != nil {
		return tracer.Failed, errors.New(root.end.failure.Message)
	}
	if root.end.value != nil && s.opts.Returned != nil {
		s.opts.Returned(tracer.JSON(root.end.value))
	}
	return tracer.Completed, nil
}

// waiting reports each open pause in the trace, and returns the one that ends first.
func (s *Server) waiting() *replay.WaitingError {
	first := replay.WaitingError{Until: s.now().Add(maxWait)}
	for _, x := range s.executions {
		if x.end != nil {
			continue
		}
		awaitsIt := func(parent *execution) bool { return parent.end == nil && parent.pauseAt(x.invoker) != nil }
		if x.state.Invoked != nil && s.executions[0].end != nil && !slices.ContainsFunc(s.executions, awaitsIt) {
			s.note(tracer.Event{Run: tracer.NoRun, Function: x.label()}, tracer.CodeOutlived, fmt.Sprintf(
				"The function %q keeps running, although the function that invoked it has ended. Inngest does not cancel it.", x.fn.ID))
		}
		for _, p := range x.pauses {
			if p.Invokes == "" {
				s.announce(p)
			}
			if until := x.capToDeadline(p.call.Record.Until); !until.After(first.Until) {
				first = replay.WaitingError{Step: cmp.Or(p.Event, p.call.Key.ID), Event: p.Event != "", Until: until}
			}
		}
	}
	return &first
}

func (s *Server) now() time.Time { return s.opts.Clock.Now() }

func (s *Server) sleepUntil(due time.Time) {
	if left := due.Sub(s.now()).Round(time.Millisecond); left > 0 {
		s.opts.Clock.Sleep(left)
	}
}

// isSimulated reports whether verify made up the events, which then have no data unless the user gave some.
func (s *Server) isSimulated() bool { return s.opts.Random != nil }

// crash ends the program. It does not return.
func (s *Server) crash(code tracer.Code, at replay.Call, format string, args ...any) {
	s.host.Halt(async.Crash{Code: code, Text: fmt.Sprintf(format, args...), At: async.Place{File: at.File, Line: at.Line}})
}

// emit adds an event to the trace, labeled with its function unless that is the chosen one.
func (s *Server) emit(e tracer.Event) {
	if e.Run != tracer.NoRun && e.Run < len(s.requests) {
		e.Function = s.requests[e.Run].execution.label()
	}
	s.host.Emit(e)
}

func (s *Server) note(e tracer.Event, code tracer.Code, text string) {
	e.Kind, e.Code, e.Text = tracer.Note, code, text
	s.emit(e)
}

// saveInternal stores server state for a later process. A record with an
// Until is not a result, so a trace never shows it.
func (s *Server) saveInternal(key replay.Key, until time.Time, value any) { // as JSON
	if err := s.memo.Save(key, replay.Record{Until: until, Value: encode(value)}); err != nil {
		s.crash(tracer.CodeMemo, replay.Call{}, "saving step %q: %v", key.ID, err)
	}
}

func encode(value any) json.RawMessage { // only this package's types, which always encode
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return json.RawMessage(strings.TrimSpace(text.String()))
}
