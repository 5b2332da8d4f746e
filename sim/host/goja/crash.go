package goja

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dop251/goja"

	"reentry/sim/internal/async"
	"reentry/tracer"
)

func (h *host) Halt(c async.Crash) {
	if h.crash == nil {
		h.crash, h.crashedIn = &c, h.scope.run.number
		h.vm.Interrupt(h.crash)
	}
}

func (h *host) Crashed() *async.Crash { return h.crash }

// fail halts the program at a line.
func (h *host) fail(code tracer.Code, line int, text string) {
	h.Halt(async.Crash{Code: code, At: async.Place{Line: line}, Text: text})
}

func (h *host) topLevelDeadlock() {
	h.Halt(async.Deadlock("the top-level await", async.Place{Line: h.lastLine}, h.scope.run.awaits.lines()))
}

// try runs fn, and returns what it threw, if that can be caught.
func (h *host) try(fn func()) *goja.Exception {
	h.tried = fn
	_, err := h.callTried(nil)
	h.tried = nil
	if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		h.fail(tracer.CodeStackOverflow, h.lineOf(overflow.Stack()), fmt.Sprintf("stack overflow: calls are nested more than %d deep", maxFrames))
	}
	if interrupted, ok := errors.AsType[*goja.InterruptedError](err); ok && errors.Is(err, errStopped) {
		h.Halt(async.Stop(async.Place{Line: cmp.Or(h.lineOf(interrupted.Stack()), h.lastLine)}, ""))
	}
	if h.crash != nil {
		return nil
	}
	thrown, _ := errors.AsType[*goja.Exception](err)
	return thrown
}

// guard runs fn as a task: what it throws is an uncaught exception.
func (h *host) guard(fn func()) {
	if thrown := h.try(fn); thrown != nil {
		h.uncaught(tracer.CodeException, thrown.Value(), h.thrownAt(thrown))
	}
}

// uncaught offers a thrown value to the program's listeners, and crashes if it has none.
func (h *host) uncaught(code tracer.Code, thrown goja.Value, line int) {
	c := async.Crash{Code: code, At: async.Place{Line: line}, Text: "uncaught exception"}
	handled := false
	if again := h.try(func() { handled = h.call(h.helpers.Offer, h.vm.ToValue(string(code)), thrown).ToBoolean() }); again != nil {
		thrown, c.Code, c.At.Line = again.Value(), tracer.CodeException, h.lineOf(again.Stack())
	}
	if handled {
		return
	}
	_ = h.try(func() { // an exit listener may throw too, but the first cause is the one to report
		c.At.Line = cmp.Or(h.errorLine(thrown), c.At.Line)
		c.Stack = h.inspect(thrown)
		c.Text = h.call(h.helpers.Describe, thrown).String() + h.call(h.helpers.ImportedPlace, thrown).String()
		if c.Code == tracer.CodeUnhandledRejection {
			c.Text = "unhandled rejection: " + c.Text
		}
		h.call(h.helpers.Exiting, h.vm.ToValue(1))
	})
	h.Halt(c)
}

// errorLine returns the line where an Error was made, or 0 for another value.
func (h *host) errorLine(thrown goja.Value) int {
	return int(h.call(h.helpers.ErrorLine, thrown).ToInteger())
}
