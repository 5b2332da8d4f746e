package goja

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dop251/goja"

	"reentry/sim/js"
	"reentry/tracer"
)

// A crash ends a program where it stands.
type crash struct {
	code        tracer.Code
	text, stack string
	run, line   int
	clean       bool // a script asked to exit with status 0
	stopped     bool // by Options.Stop
}

func (c *crash) Error() string { return (&js.SyntaxError{Line: c.line, Text: c.text}).Error() }

// halt ends the program in a way that no catch or finally sees.
func (h *host) halt(c crash) {
	if h.crash == nil {
		c.run = h.scope.run.number
		h.crash = &c
		h.vm.Interrupt(h.crash)
	}
}

func (h *host) reportCrash() (tracer.Outcome, error) {
	c := h.crash
	if c.stopped {
		return h.reportStop(c)
	}
	if c.clean {
		h.warnOfNearMiss()
		h.emit(tracer.Event{Kind: tracer.Return, Run: c.run, Line: c.line})
		return tracer.Completed, nil
	}
	h.emit(tracer.Event{Kind: tracer.Crash, Run: c.run, Line: c.line, Code: c.code, Text: c.text, Stack: c.stack})
	return tracer.Crashed, c
}

// attempt runs fn, and returns what it threw, if that can be caught.
func (h *host) attempt(fn func()) *goja.Exception {
	h.attempted = fn
	_, err := h.callAttempted(nil)
	h.attempted = nil
	if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		h.halt(crash{
			code: tracer.CodeStackOverflow, line: h.prog.lineOf(overflow.Stack()),
			text: fmt.Sprintf("stack overflow: calls are nested more than %d deep", mostFrames),
		})
	}
	if interrupted, ok := errors.AsType[*goja.InterruptedError](err); ok && errors.Is(err, errStopped) {
		h.stopped("running", cmp.Or(h.prog.lineOf(interrupted.Stack()), h.lastLine))
	}
	if h.crash != nil {
		return nil
	}
	thrown, _ := errors.AsType[*goja.Exception](err)
	return thrown
}

// guard runs fn as a task: what it throws is an uncaught exception.
func (h *host) guard(fn func()) {
	if thrown := h.attempt(fn); thrown != nil {
		h.uncaught(tracer.CodeException, thrown.Value(), h.thrownAt(thrown))
	}
}

// uncaught offers a thrown value to the program's listeners, and crashes if it has none.
func (h *host) uncaught(code tracer.Code, thrown goja.Value, line int) {
	c := crash{code: code, line: line, text: "uncaught exception"}
	handled := false
	if again := h.attempt(func() { handled = h.call(h.helpers.Offer, h.vm.ToValue(code), thrown).ToBoolean() }); again != nil {
		thrown, c.code, c.line = again.Value(), tracer.CodeException, h.prog.lineOf(again.Stack())
	}
	if handled {
		return
	}
	_ = h.attempt(func() { // an exit listener may throw too, and the first cause stands
		c.line = cmp.Or(h.errorLine(thrown), c.line)
		c.stack = h.inspect(thrown)
		c.text = h.call(h.helpers.Describe, thrown).String() + h.call(h.helpers.ImportedPlace, thrown).String()
		if c.code == tracer.CodeUnhandledRejection {
			c.text = "unhandled rejection: " + c.text
		}
		h.call(h.helpers.Exiting, h.vm.ToValue(1))
	})
	h.halt(c)
}

// errorLine returns the line where an Error was made, or 0 for another value.
func (h *host) errorLine(thrown goja.Value) int {
	return int(h.call(h.helpers.ErrorLine, thrown).ToInteger())
}

// deadlock crashes a program that waits when nothing is left to wake it.
func (h *host) deadlock(who string, hung awaits, fallbackLine int) {
	c := crash{
		code: tracer.CodeDeadlock, line: fallbackLine,
		text: who + " can never go on: it waits for a promise that nothing is left to settle",
	}
	lines := hung.lines()
	if len(lines) > 0 {
		c.line = lines[0]
	}
	if len(lines) > 1 {
		c.text += fmt.Sprintf(" (other awaits hang at lines %v)", lines[1:])
	}
	h.halt(c)
}
