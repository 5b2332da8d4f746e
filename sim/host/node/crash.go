package node

import (
	"fmt"
	"maps"
	"slices"

	"reentry/tracer"
)

// A crash ends a program where it stands.
type crash struct {
	code        tracer.Code
	text, stack string
	at          place
	clean       bool // a script ended with status 0
	stopped     bool // by Options.Stop
}

func (c *crash) Error() string {
	if c.at.Line == 0 {
		return c.text
	}
	return fmt.Sprintf("%s: %s", c.at, c.text)
}

// halt unwinds the driver, up to [host.run].
func (h *host) halt(c crash) { panic(&c) }

func (h *host) deadlock(who string, at place) {
	h.halt(crash{code: tracer.CodeDeadlock, at: at, text: who + " can never go on: it waits for a promise that nothing is left to settle"})
}

func (h *host) serveEndings() {
	on(h, "crash", func(m struct {
		Code        tracer.Code
		Text, Stack string
	}) {
		h.process.end()
		h.halt(crash{code: m.Code, text: m.Text, stack: h.rewritten(m.Stack), at: h.locate(m.Stack)})
	})
	on(h, "exit", func(m origin) { h.exit = &crash{at: h.locate(m.Stack)} })
	on(h, "unsettled", func(struct{}) { h.deadlock("the top-level await", place{}) })
}

// ending says why Node's output has ended.
func (h *host) ending() crash {
	<-h.process.exited
	select {
	case <-h.opts.Stop:
		return h.stopped()
	default:
	}
	state := h.process.cmd.ProcessState
	if !state.Exited() {
		return crash{code: tracer.CodeFatal, text: "Node ended by " + state.String()}
	}
	c := crash{code: tracer.CodeExit, text: fmt.Sprint("the program exited with status ", state.ExitCode()), clean: state.Success() && h.engine == nil}
	if h.exit != nil {
		c.at = h.exit.at
	}
	return c
}

// stopped says what the program was doing: Node gives its stack if it was running.
func (h *host) stopped() crash {
	if at := h.locate(h.process.stderr.String()); at.Line != 0 {
		return crash{stopped: true, at: at, text: "running " + at.String()}
	}
	if len(h.timers) == 0 {
		return crash{stopped: true}
	}
	timer := h.timers[slices.Max(slices.Collect(maps.Keys(h.timers)))]
	at := place{File: timer.File, Line: timer.Line}
	return crash{stopped: true, at: at, text: fmt.Sprintf("waiting for %s from %s", timer.Text, at)}
}

func (h *host) report(c *crash) (tracer.Outcome, error) {
	h.frames = nil
	h.flushOutput()
	e := tracer.Event{Kind: tracer.Crash, Run: h.runs - 1, Code: c.code, Text: c.text, Stack: c.stack}
	switch {
	case c.clean:
		h.emitAt(c.at, tracer.Event{Kind: tracer.Return, Run: e.Run})
		return tracer.Completed, nil
	case c.stopped:
		e.Kind = tracer.Stop
		h.emitAt(c.at, e)
		return tracer.Stopped, c
	}
	h.emitAt(c.at, e)
	return tracer.Crashed, c
}
