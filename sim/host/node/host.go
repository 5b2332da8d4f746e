package node

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"reentry/sim/internal/async"
	"reentry/sim/internal/replay"
	"reentry/sim/internal/wire"
	"reentry/sim/js"
	"reentry/tracer"
	"reentry/tracer/textfile"
)

// A host is one job of a process. It has what both [driver] and [inngest.Server] need of Node.
type host struct {
	process  *process
	program  *program
	opts     Options
	engine   *replay.Engine // nil in a script
	handlers map[string]func(json.RawMessage) any

	places     map[string]place
	starts     map[replay.Key]async.Place // where each step begins; the zero key is for the workflow
	sourced    map[string]bool
	frames     []tracer.Frame // for the events that come next
	framesLeft int
	lastRun    int
	partLine   tracer.Event // output that has no newline yet
	timers     map[int]tracer.Event
	tracked    map[int]tracer.Event // promises that are not finalized
	collected  bool

	// About a script.
	exitAt       async.Place
	entered      bool // it has called its own workflow
	didSomething bool // it has printed, or queued a task
}

type object = map[string]any // of JSON

func newHost(p *process, b *program, opts Options) *host {
	h := &host{
		process: p, program: b, opts: opts, handlers: map[string]func(json.RawMessage) any{},
		lastRun: tracer.NoRun, starts: map[replay.Key]async.Place{},
		places: map[string]place{}, sourced: map[string]bool{}, timers: map[int]tracer.Event{}, tracked: map[int]tracer.Event{},
	}
	if opts.Stacks {
		h.framesLeft = wire.MostFramed
	}
	if b.interrupts() != nil {
		h.engine = async.NewEngine(opts.Options.Options, h.Emit)
	}
	h.serveReports()
	h.serveMocks()
	h.serveEndings()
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

// Call sends the runner an order, and handles its messages until it replies. Args and reply are
// anything that JSON takes, or nil. It reports false if the event loop ran dry
// first, and halts if Node ends.
func (h *host) Call(op string, args, reply any) bool {
	h.send(op, args)
	for {
		m, output, ok := h.process.receive()
		if len(output) > 0 {
			h.write(tracer.Event{Run: h.lastRun}, string(output))
		}
		switch handle := h.handlers[m.Op]; {
		case !ok:
			h.Halt(h.ending())
		case m.Op == "":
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
	isFirst := !h.process.used.Swap(true)
	dir, _ := os.Getwd() // if there is none, Node stays where it is
	h.Call("begin", object{
		"code": code, "isModule": h.program.IsModule, "entry": h.program.Entry, "dir": dir, "stepAPI": stepAPI, "seed": seed,
		"offline": h.opts.Offline, "scratch": h.opts.Scratch, "stays": h.opts.Stays, "mocks": h.opts.Mocks, "searches": h.opts.SearchesMocks,
		"collects": h.opts.Collects(), "holders": h.opts.Holders, "tasks": !h.opts.Brief,
	}, nil)
	if isFirst && h.process.preloads != nil {
		h.Call("preload", h.process.preloads, nil)
	}
	if h.opts.Lines {
		h.Call("lines", object{"breakpoints": h.program.breakpoints, "most": wire.MostLined, "glance": js.Library("glance")}, nil)
	}
}

// load evaluates the program, once for all runs. It first keeps each copy of Inngest's SDK from sending anything.
func (h *host) load() {
	if h.program.SDKs != nil {
		h.Call("inngest.prepare", h.program.sdkCopies(), nil)
	}
	if !h.Call("load", nil, nil) {
		h.deadlock("the top-level await")
	}
}

// Emit records e, after the text of any file that no earlier event has named.
func (h *host) Emit(e tracer.Event) {
	if len(h.frames) > 0 && (h.framesLeft > 0 || e.Kind == tracer.Effect && h.opts.Random != nil) { // verify tells effects apart by them
		h.framesLeft--
		e = wire.WithFrames(e, h.frames)
	}
	h.source(e.File)
	for _, frame := range e.Frames() {
		h.source(frame.File)
	}
	h.didSomething = h.didSomething || e.Kind == tracer.Print || e.Kind == tracer.TaskQueued
	if e.Kind == tracer.Enter {
		h.lastRun = e.Run
	}
	if e.Line != 0 && (e.Kind == tracer.StepRun || e.Kind == tracer.Enter) {
		h.starts[replay.Key{ID: e.Step, Repeat: e.Repeat}] = async.Place{File: e.File, Line: e.Line}
	}
	h.opts.Recorder.Relay(e)
}

func (h *host) EmitAt(at async.Place, e tracer.Event) {
	e.File, e.Line = at.File, at.Line
	h.from(at.Frames, func() { h.Emit(e) })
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
		h.opts.Recorder.Relay(tracer.Event{Kind: tracer.Source, Run: tracer.NoRun, Text: file, Value: textfile.Clean(h.program.sourceMap.SourceContent(file))})
	}
}
