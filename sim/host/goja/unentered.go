package goja

import (
	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"reentry/sim/js"
	"reentry/tracer"
)

const enteredProbe = "%entered"

// probeEntry has the function say when it is entered.
func probeEntry(m *js.NearMiss) {
	switch fn := m.Function.(type) {
	case *ast.FunctionLiteral:
		js.Prepend(fn.Body, js.CallAt(enteredProbe, fn.Body.Idx0()))
	case *ast.ArrowFunctionLiteral:
		js.Prepend(fn.Body, js.CallAt(enteredProbe, fn.Body.Idx0()))
	}
}

func (h *host) watchEntry() {
	h.define(h.vm.GlobalObject(), enteredProbe, func(goja.FunctionCall) goja.Value {
		h.entered = true
		return nil
	})
}

// warnOfNearMiss is for the good end of a script. A name alone is weak evidence,
// so it counts only if the script did nothing.
func (h *host) warnOfNearMiss() {
	m := h.prog.nearMiss
	if m == nil || h.entered || m.Function == nil && (h.printed || h.tasks > 0) {
		return
	}
	h.emit(tracer.Event{Kind: tracer.Warning, Code: tracer.CodeNotEntered, Line: m.Line, Text: m.Text})
}
