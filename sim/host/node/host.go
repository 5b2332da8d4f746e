package node

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"reentry/sim/internal/async"
	"reentry/sim/internal/replay"
	"reentry/sim/internal/wire"
	"reentry/sim/js"
	"reentry/tracer"
)

// A host is one job of a process: what every driver needs of Node.
type host struct {
	process  *process
	program  *program
	opts     Options
	engine   *replay.Engine // nil in a script
	handlers map[string]func(json.RawMessage) any

	places     map[string]place
	starts     map[replay.Key]async.Place
	sourced    map[string]bool
	frames     []tracer.Frame // for the events that come next
	framesLeft int
	runs       int
	partLine   tracer.Event // output that has no newline yet
	timers     map[int]tracer.Event
	tracked    map[int]tracer.Event // promises that are not finalized
	collected  bool

	// About a script.
	exitAt       async.Place
	entered      bool // it has called its own workflow
	didSomething bool // it has printed, or queued a task
}

// An origin is the run and the step that code belongs to, and its stack.
type origin struct {
	Stack    string
	Run      int
	Step     string
	Repeat   int
	Function string
}

func (o origin) event(kind tracer.Kind) tracer.Event {
	return tracer.Event{Kind: kind, Run: o.Run, Function: o.Function}
}

func (o origin) call(at place) *replay.Call {
	return &replay.Call{Run: o.Run, Key: replay.Key{ID: o.Step, Repeat: o.Repeat}, File: at.File, Line: at.Line}
}

func newHost(p *process, b *program, opts Options) *host {
	h := &host{
		process: p, program: b, opts: opts, handlers: map[string]func(json.RawMessage) any{},
		starts: map[replay.Key]async.Place{},
		places: map[string]place{}, sourced: map[string]bool{}, timers: map[int]tracer.Event{}, tracked: map[int]tracer.Event{},
	}
	if opts.Stacks {
		h.framesLeft = wire.MostFramed
	}
	if b.interrupts() != nil {
		h.engine = async.NewEngine(opts.Options.Options, h.emit)
	}
	on(h, "print", h.print)
	on(h, "task", h.task)
	on(h, "errorIdentity", h.errorIdentity)
	h.serveOutside()
	h.serveEndings()
	h.serveCollector()
	h.serveLines()
	return h
}

// on handles a message from the runner.
func on[Args any](h *host, op string, handle func(Args)) {
	answer(h, op, func(args Args) bool { handle(args); return true })
}

// answer handles a message whose reply the runner waits for.
func answer[Args, Answer any](h *host, op string, handle func(Args) Answer) {
	h.handlers[op] = func(encoded json.RawMessage) any {
		var args Args
		h.decode(encoded, &args)
		return handle(args)
	}
}

func (h *host) decode(encoded json.RawMessage, into any) {
	if into == nil || encoded == nil {
		return
	}
	if err := json.Unmarshal(encoded, into); err != nil {
		h.Halt(async.Crash{Code: tracer.CodeFatal, Text: "Node sent an invalid message: " + err.Error()})
	}
}

// call sends the runner an order, and handles its messages until it replies. Args and reply are
// anything that JSON takes, or nil. It reports false if the event loop ran dry
// first, and halts if Node ends.
func (h *host) call(op string, args, reply any) bool {
	h.process.busy.Store(true)
	h.send(op, args)
	for {
		m, output, ok := h.process.receive()
		if len(output) > 0 {
			h.write(tracer.Event{Run: h.runs - 1}, string(output))
		}
		switch handle := h.handlers[m.Op]; {
		case !ok:
			h.Halt(h.ending())
		case m.Op == "":
			h.process.busy.Store(false)
			h.decode(m.Args, reply)
			return !m.Dry
		case m.Asks:
			h.send("", handle(m.Args))
		case handle != nil:
			handle(m.Args)
		}
	}
}

func (h *host) send(op string, args any) {
	skew := time.Until(h.opts.Now()).Round(time.Millisecond).Milliseconds()
	h.process.send(order{Op: op, Args: args, Skew: skew, Deep: h.framesLeft > 0})
}

// begin gives the runner its job.
func (h *host) begin() {
	code, stepAPI := h.program.Code, ""
	if name := h.program.Workflow; name != "" {
		code += fmt.Sprintf("\n;globalThis[Symbol.for(%q)](%s);", "reentry.workflow", name)
	}
	if h.engine != nil {
		stepAPI = js.Library("steps") + js.Library("workflow")
	}
	var seed []uint32
	for h.opts.Random != nil && len(seed) < 4 {
		seed = append(seed, uint32(h.opts.Random()*(1<<32)))
	}
	dir, _ := os.Getwd() // if there is none, Node stays where it is
	h.call("begin", map[string]any{
		"code": code, "isModule": h.program.IsModule, "entry": h.program.Entry, "dir": dir, "stepAPI": stepAPI, "seed": seed,
		"offline": h.opts.Offline, "scratch": h.opts.Scratch, "stays": h.opts.Stays,
		"collects": h.opts.Collects(), "holders": h.opts.Holders, "tasks": !h.opts.Brief,
	}, nil)
	if preloads := h.process.preloads; preloads != nil {
		h.process.preloads = nil
		h.call("preload", preloads, nil)
	}
	h.watchLines()
}

// load evaluates the program, once for all runs.
func (h *host) load() {
	if !h.call("load", nil, nil) {
		h.deadlock("the top-level await")
	}
}

// emit records e, after the text of any file that no earlier event has named.
func (h *host) emit(e tracer.Event) {
	if len(h.frames) > 0 && h.framesLeft > 0 {
		h.framesLeft--
		e = wire.WithFrames(e, h.frames)
	}
	h.source(e.File)
	h.noteStart(e)
	for _, frame := range e.Frames() {
		h.source(frame.File)
	}
	h.didSomething = h.didSomething || e.Kind == tracer.Print || e.Kind == tracer.TaskQueued
	if e.Kind == tracer.Enter {
		h.runs = e.Run + 1
	}
	h.opts.Recorder.Relay(e)
}

func (h *host) EmitAt(at async.Place, e tracer.Event) {
	e.File, e.Line = at.File, at.Line
	h.from(at.Frames, func() { h.emit(e) })
}

// from gives frames to the events of fn.
func (h *host) from(frames []tracer.Frame, fn func()) {
	outer := h.frames
	h.frames = frames
	fn()
	h.frames = outer
}

func (h *host) source(file string) {
	if file != "" && !h.sourced[file] {
		h.sourced[file] = true
		h.opts.Recorder.Relay(tracer.Event{Kind: tracer.Source, Run: tracer.NoRun, Text: file, Value: h.program.textOf(file)})
	}
}

type textMessage struct {
	origin
	Text string
}

func (h *host) print(m textMessage) {
	at, e := h.locate(m.Stack), m.event(tracer.Print)
	e.File, e.Line = at.File, at.Line
	h.from(at.Frames, func() { h.write(e, h.rewritten(m.Text)) })
}

// write records each line of output once it is complete.
func (h *host) write(e tracer.Event, text string) {
	const longest = 64 << 10 // so that output with no newline is counted too
	e.Kind, text = tracer.Print, h.partLine.Text+text
	for {
		var complete bool
		if e.Text, text, complete = strings.Cut(text, "\n"); !complete && len(e.Text) < longest {
			h.partLine = e
			return
		}
		h.emit(e)
	}
}

func (h *host) flushOutput() {
	if h.partLine.Text != "" {
		h.emit(h.partLine)
		h.partLine.Text = ""
	}
}

type taskMessage struct {
	origin
	Kind   tracer.Kind
	Number int
	State  tracer.State
	Text   string
}

// task records what happens to a timer or a microtask that the program has asked for.
func (h *host) task(m taskMessage) {
	e := h.timers[m.Number]
	if m.Kind == tracer.TaskQueued {
		at := h.locate(m.Stack)
		e = m.event(m.Kind)
		e.Count, e.State, e.Text, e.File, e.Line = m.Number, m.State, m.Text, at.File, at.Line
		h.timers[m.Number] = e
	} else {
		delete(h.timers, m.Number)
	}
	e.Kind = m.Kind
	h.emit(e)
}

// errorIdentity warns about an instanceof that tested a step's saved error for its original class.
func (h *host) errorIdentity(m textMessage) {
	h.engine.WarnErrorIdentity(m.call(h.locate(m.Stack)), "instanceof "+m.Text)
}
