package node

import (
	"maps"
	"slices"

	"reentry/sim/internal/async"
	"reentry/tracer"
)

// Halt unwinds the driver, up to [host.run].
func (h *host) Halt(c async.Crash) { panic(&c) }

// Crashed returns nil, because no caller is left after [host.Halt].
func (h *host) Crashed() *async.Crash { return nil }

func (h *host) deadlock(who string) { h.Halt(async.Deadlock(who, async.Place{}, nil)) }

func (h *host) serveEndings() {
	on(h, "crash", func(c async.Crash) {
		h.process.end()
		c.At, c.Stack = h.locate(c.Stack).Place, h.rewritten(c.Stack)
		h.Halt(c)
	})
	on(h, "exit", func(m origin) { h.exitAt = h.locate(m.Stack).Place })
	on(h, "unsettled", func(struct{}) { h.deadlock("the top-level await") })
	on(h, "entered", func(struct{}) { h.entered = true })
	on(h, "pending", func(awaits []int) { async.WarnOfPending(h.program.awaitsAt(awaits), h.emit) })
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
	if at := h.locate(h.process.stderr.String()); at.Line != 0 || len(h.timers) == 0 {
		return async.Stop(at.Place, "")
	}
	timer := h.timers[slices.Max(slices.Collect(maps.Keys(h.timers)))]
	return async.Stop(async.Place{File: timer.File, Line: timer.Line}, timer.Text)
}

func (h *host) report(c *async.Crash) (tracer.Outcome, error) {
	h.frames = nil
	h.flushOutput()
	if e, needed := h.program.NearMiss.Warning(h.entered, h.didSomething); needed && c.Clean {
		h.emit(e)
	}
	return c.Report(h.runs-1, h.EmitAt)
}
