package goja

import (
	"cmp"
	"slices"

	"github.com/dop251/goja"

	"reentry/tracer"
)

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
