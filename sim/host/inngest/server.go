// Package inngest plays the part of Inngest's server, on the replay core.
//
// It speaks the protocol of docs/SDK_SPEC.md in inngest/inngest to the user's own
// SDK, which runner/inngest.js serves. Each call request is one run. A [flow] is
// what Inngest calls a run: the life of one function, from its event to its end.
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

	"cel.dev/cel-go/cel"

	"reentry/sim"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A Host is the way to the SDK, and to the trace.
type Host interface {
	// Call waits for a handler of the runner's. It reports false if that can never end.
	Call(op string, args, reply any) bool // both are sent as JSON
	Locate(stack string) (file string, line int)
	Emit(tracer.Event)
	// Crash does not return.
	Crash(code tracer.Code, text, file string, line int)
}

// A Memo can list its records, since each request carries all of a function's results.
type Memo interface {
	replay.Memo
	All() iter.Seq2[replay.Key, replay.Record]
}

// A Config is what a [Server] works on.
type Config struct {
	Functions []Function
	Memo      Memo
	Clock     sim.Clock
	Inbox     []replay.Signal
	World     replay.World
	Fault     func(replay.Key) error
	// Obliging gives an event that was sent with no data the trigger's, so that it passes a match.
	Obliging bool
	// Uninterrupted lets the SDK checkpoint from the first step.
	Uninterrupted bool
}

// A Server takes one function as far as it can go.
type Server struct {
	Engine *replay.Engine

	host   Host
	config Config
	script Memo // nil unless the functions are run straight through

	flows    []*flow // the chosen function's is first
	requests []*request
	answered []*request      // in the order of their responses, until they are acted on
	sent     []replay.Signal // by the functions, in this process
	first    firstOrders
	programs map[string]cel.Program // by expression
	progress int                    // grows whenever a flow has something new to do
}

// New returns a Server that has made no request.
func New(host Host, config Config) *Server {
	s := &Server{host: host, config: config, programs: map[string]cel.Program{}}
	s.script, _ = replay.ScheduleOf(config.Memo).Script.(Memo)
	world := config.World
	world.Cancelled = time.Time{} // Inngest ends a function without telling it
	s.Engine = replay.New(replay.Config{Memo: config.Memo, Now: config.Clock.Now, World: s.giving(world), Fault: config.Fault, Observe: s.emit})
	return s
}

// Run returns the function's result, or the cause of any outcome but [tracer.Completed].
func (s *Server) Run(fn Function) (_ tracer.Outcome, result json.RawMessage, _ error) {
	if s.script != nil && readDiary(s.script, "").Bound {
		return tracer.Stopped, nil, errors.New("it depends on how the SDK replays it, so it cannot be run straight through")
	}
	root := s.open(fn, replay.Key{}, "", fn.trigger(s.config.World.Input))
	s.reopenOthers()
	for seen := -1; seen != s.progress; {
		seen = s.progress
		for i := 0; i < len(s.flows); i++ { // they grow
			s.flows[i].drive()
		}
	}
	if slices.ContainsFunc(s.flows, func(f *flow) bool { return f.end == nil }) {
		return tracer.Waiting, nil, s.waiting()
	}
	if root.end.failure != nil {
		return tracer.Failed, nil, errors.New(root.end.failure.Message)
	}
	return tracer.Completed, root.end.value, nil
}

// waiting tells of each open pause, and returns the one that ends first.
func (s *Server) waiting() *replay.WaitingError {
	first := replay.WaitingError{Until: s.now().Add(maxWait)}
	for _, f := range s.flows {
		if f.end == nil && f.diary.Invoked != nil && s.flows[0].end != nil && !s.isAwaited(f) {
			s.note(tracer.Event{Run: tracer.NoRun, Function: f.label()}, tracer.CodeOutlived, fmt.Sprintf(
				"The function %q goes on, though the function that invoked it has ended. Inngest does not cancel it.", f.fn.ID))
		}
		for _, p := range f.pauses {
			if f.end != nil {
				break
			}
			if p.Invokes == "" {
				s.announce(p)
			}
			if until := f.capped(p.call.Record.Until); !until.After(first.Until) {
				first = replay.WaitingError{Step: cmp.Or(p.Event, p.call.Key.ID), Event: p.Event != "", Until: until}
			}
		}
	}
	return &first
}

// isAwaited reports whether a function that has not ended waits for an invoked one.
func (s *Server) isAwaited(child *flow) bool {
	return slices.ContainsFunc(s.flows, func(f *flow) bool { return f.end == nil && f.pauseAt(child.invoker) != nil })
}

func (s *Server) now() time.Time { return s.config.Clock.Now() }

func (s *Server) sleepUntil(due time.Time) {
	if left := due.Sub(s.now()).Round(time.Millisecond); left > 0 {
		s.config.Clock.Sleep(left)
	}
}

func (s *Server) function(id string) (Function, bool) {
	i := slices.IndexFunc(s.config.Functions, func(fn Function) bool { return fn.Slug == id })
	if i < 0 {
		return Function{}, false
	}
	return s.config.Functions[i], true
}

// emit names the function of an event that is not the chosen one's.
func (s *Server) emit(e tracer.Event) {
	if e.Run != tracer.NoRun && e.Run < len(s.requests) {
		e.Function = s.requests[e.Run].flow.label()
	}
	s.host.Emit(e)
}

func (s *Server) note(e tracer.Event, code tracer.Code, text string) {
	e.Kind, e.Code, e.Text = tracer.Note, code, text
	s.emit(e)
}

// keep saves what the server must know in a later process. A record with an
// Until is no result, so a trace never shows it.
func (s *Server) keep(key replay.Key, until time.Time, value any) { // as JSON
	if err := s.config.Memo.Save(key, replay.Record{Until: until, Value: encode(value)}); err != nil {
		s.host.Crash(tracer.CodeMemo, fmt.Sprintf("saving step %q: %v", key.ID, err), "", 0)
	}
}

func encode(value any) json.RawMessage { // one of this package's types, which all have JSON
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return json.RawMessage(strings.TrimSpace(text.String()))
}
