// Package node runs JavaScript and TypeScript in the user's own Node, and records
// the same events as the goja host does.
//
// The rules stay here, in Go. A small runner inside Node carries out orders, and
// reports what it sees. Nothing here limits time or memory, or ends what the program
// starts: package lab does.
package node

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"reentry/sim/internal/async"
	"reentry/sim/js"
	"reentry/tracer"
)

// Options say what [Run] runs, and how.
type Options struct {
	js.Options
	Function      string                        // the ID of an Inngest function; empty if the file has one
	Scratch       string                        // if set, the program is sealed, and writes only here. Runs that share a Node have it in the same parent
	Stays         bool                          // Node is kept for the next Run, which must not overlap this one
	Mocks         json.RawMessage               // the mock.World that answers a sealed program
	SearchesMocks bool                          // return the mock worlds that lead to the steps, instead of running the workflow
	Started       func(version string, pid int) // if set, it is called with the Node that runs the program
}

func refuse(format string, args ...any) error { return &js.Refusal{Text: fmt.Sprintf(format, args...)} }

// Inspect returns the interrupts that a program can run under in Node. It does not start Node.
func Inspect(opts js.Options) (interrupts []string, err error) {
	b, err := newProgram(opts)
	if err != nil {
		return nil, err
	}
	return b.interrupts(), nil
}

// Run runs a workflow, an Inngest function or a script, as the goja host does. With a
// [*js.Refusal] the outcome is [tracer.Stopped].
func Run(opts Options) (outcome tracer.Outcome, cause error) {
	if opts.Scratch != "" { // Node's permissions go by real paths
		if opts.Scratch, cause = filepath.EvalSymlinks(opts.Scratch); cause != nil {
			return tracer.Stopped, cause
		}
	}
	p, err := takeProcess(opts.Stays, sealFor(opts)) // first, so that it starts while the file is bundled
	if err != nil {
		return tracer.Stopped, err
	}
	if !opts.Stays {
		defer p.end()
	}
	b, err := p.bundleOf(opts.Options)
	if err != nil {
		return tracer.Crashed, err
	}
	if p.preloaded != nil && !slices.Equal(p.preloaded, b.installation()) {
		p.end()
		return Run(opts)
	}
	if opts.Options, err = opts.Resolved(b.interrupts()); err != nil {
		return tracer.Crashed, err
	}
	if opts.Function != "" && !b.isInngest() {
		return tracer.Stopped, refuse("%s has no Inngest function, so none is %q", opts.File, opts.Function)
	}
	if err := p.greet(); err != nil {
		return tracer.Stopped, err
	}
	if opts.Started != nil {
		opts.Started(p.version, p.cmd.Process.Pid)
	}
	defer p.stopOn(opts.Stop)()
	return newHost(p, b, opts).run()
}

func (h *host) run() (outcome tracer.Outcome, cause error) {
	defer func() {
		halted := recover()
		if c, ok := halted.(*async.Crash); ok {
			h.frames = nil
			h.flushOutput()
			if e, needed := h.program.NearMiss.Warning(h.entered, h.didSomething); needed && c.Clean {
				h.Emit(e)
			}
			outcome, cause = c.Report(h.lastRun, h.EmitAt)
		} else if halted != nil {
			panic(halted)
		}
	}()
	h.begin()
	switch {
	case h.program.isInngest():
		outcome, cause = h.driveInngest()
	case h.opts.SearchesMocks:
		h.load()
		return h.searchMocks(nil)
	case h.program.Interrupts != nil:
		outcome, cause = h.driveWorkflow()
	default:
		h.Emit(tracer.Event{Kind: tracer.Enter})
		h.Call("script", nil, nil) // Node ends by itself, which halts the host
	}
	if h.opts.Collects() && outcome != tracer.Crashed && outcome != tracer.Stopped {
		h.collect()
	}
	h.Call("end", nil, nil)
	h.flushOutput()
	return outcome, cause
}

// Halt unwinds the driver, up to [host.run].
func (h *host) Halt(c async.Crash) { panic(&c) }

// Crashed returns nil, because no caller is left after [host.Halt].
func (h *host) Crashed() *async.Crash { return nil }

func (h *host) deadlock(who string) { h.Halt(async.Deadlock(who, async.Place{}, nil)) }

func (h *host) serveEndings() {
	on(h, "crash", func(c async.Crash) {
		h.process.end()
		c.At, c.Stack = h.Locate(c.Stack), h.rewritten(c.Stack)
		h.Halt(c)
	})
	on(h, "exit", func(m report) { h.exitAt = h.Locate(m.Stack) })
	on(h, "unsettled", func(struct{}) { h.deadlock("the top-level await") })
	on(h, "entered", func(struct{}) { h.entered = true })
	on(h, "pending", func(awaits []int) { async.WarnOfPending(h.program.awaitsAt(awaits), h.Emit) })
}

// ending explains why Node's output has ended.
func (h *host) ending() async.Crash {
	<-h.process.exited
	select {
	case <-h.opts.Stop:
		return h.stopped()
	default:
	}
	state := h.process.cmd.ProcessState
	if !state.Exited() {
		return async.Crash{Code: tracer.CodeFatal, Text: "Node ended by " + state.String()}
	}
	return async.Exit(state.ExitCode(), h.exitAt, h.engine == nil)
}

// stopped finds what the program was doing. Node prints its stack if it was running.
func (h *host) stopped() async.Crash {
	if at := h.Locate(string(h.process.stderr.tail)); at.Line != 0 || len(h.timers) == 0 {
		return async.Stop(at, "")
	}
	timer := h.timers[slices.Max(slices.Collect(maps.Keys(h.timers)))]
	return async.Stop(async.Place{File: timer.File, Line: timer.Line}, timer.Text)
}
