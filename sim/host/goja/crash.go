package goja

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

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
	if again := h.try(func() { handled = h.helpers.Offer(string(code), thrown) }); again != nil {
		thrown, c.Code, c.At.Line = again.Value(), tracer.CodeException, h.lineOf(again.Stack())
	}
	if handled {
		return
	}
	_ = h.try(func() { // an exit listener may throw too, but the first cause is the one to report
		c.At.Line = cmp.Or(h.helpers.ErrorLine(thrown), c.At.Line)
		c.Stack = h.helpers.Inspect(thrown)
		c.Text = h.helpers.Describe(thrown) + h.helpers.ImportedPlace(thrown)
		if c.Code == tracer.CodeUnhandledRejection {
			c.Text = "unhandled rejection: " + c.Text
		}
		h.helpers.Exiting(1)
	})
	h.Halt(c)
}

// A rejection is a rejected promise that has no handler so far.
type rejection struct {
	promise *goja.Promise
	scope   scope
	line    int
}

func (h *host) trackRejection(promise *goja.Promise, op goja.PromiseRejectionOperation) {
	r := h.scope.run
	switch {
	case op == goja.PromiseRejectionHandle:
		delete(r.uncaught, promise)
		h.markHandled(promise)
	case r.isInterrupt(promise.Result()):
		r.uncaught[promise] = true
	default:
		h.rejections = append(h.rejections, rejection{promise, h.scope, cmp.Or(h.line(), h.lastLine)})
	}
}

// markHandled keeps a rejected promise from being raised as unhandled.
func (h *host) markHandled(promise *goja.Promise) {
	h.rejections = slices.DeleteFunc(h.rejections, func(r rejection) bool { return r.promise == promise })
}

// raiseRejections treats each rejection that is still unhandled as uncaught.
func (h *host) raiseRejections() {
	rejections := h.rejections
	h.rejections = nil
	for _, r := range rejections {
		h.within(r.scope, func() {
			reason, _ := r.promise.Result().(*goja.Object)
			if s := r.scope.run.failures[reason]; s != nil {
				s.run.Unhandled(&s.Step)
			}
			h.uncaught(tracer.CodeUnhandledRejection, r.promise.Result(), r.line)
		})
	}
}

var errStopped = errors.New("stopped")

// watchStop interrupts the program when Options.Stop is closed, until end is called.
func (h *host) watchStop() (end func()) {
	ended := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		select {
		case <-h.opts.Stop:
			h.vm.Interrupt(errStopped)
		case <-ended:
		}
	})
	return func() {
		close(ended)
		watching.Wait()
		if h.crash == nil {
			h.vm.ClearInterrupt()
		}
	}
}
