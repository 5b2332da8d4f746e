package goja

import (
	"cmp"
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"reentry/sim"
	"reentry/sim/js"
	"reentry/tracer"
)

// The probes that follow calls and what unwinds them. None keeps a value.
const (
	asyncProbe   = "%async"   // an async function has begun
	yieldProbe   = "%yield"   // takes the operand, and 1 if it is delegated to
	threwProbe   = "%threw"   // takes what is on its way to a catch or a finally
	catchProbe   = "%catch"   // a catch has begun
	finallyProbe = "%finally" // a finally has begun
)

const topLevelName = "(top level)"

func (p *program) functionName(frame goja.StackFrame) string {
	if name := frame.FuncName(); name != "<anonymous>" {
		return cmp.Or(p.written[name], name)
	}
	at := frame.Position()
	for _, function := range slices.Backward(p.functions) {
		if function.Has(at) {
			return function.Name
		}
	}
	return topLevelName
}

// probeCalls adds what an [inspector] needs to find the suspended callers.
func (p *program) probeCalls(tree *js.Tree) {
	js.Walk(tree.Program, func(node, _ ast.Node) {
		switch n := node.(type) {
		case *ast.FunctionLiteral:
			if n.Async {
				js.Prepend(n.Body, js.CallAt(asyncProbe, n.Body.Idx0()))
			}
		case *ast.ArrowFunctionLiteral:
			if n.Async {
				js.Prepend(n.Body, js.CallAt(asyncProbe, n.Body.Idx0()))
			}
		case *ast.YieldExpression:
			if slices.Contains(p.interrupts, string(sim.Channel)) {
				n.Argument = probe(yieldProbe, n.Yield, n.Argument, map[bool]int{true: 1}[n.Delegate])
			}
		}
	})
}

// probeTries makes each catch and finally report that it runs, and why.
func probeTries(tree *js.Tree) {
	for _, try := range js.All[*ast.TryStatement](tree.Program) {
		try.Body = watched(try.Body)
		if c := try.Catch; c != nil {
			if try.Finally != nil {
				c.Body = watched(c.Body)
			}
			js.Prepend(c.Body, js.CallAt(catchProbe, c.Catch))
		}
		if try.Finally != nil {
			js.Prepend(try.Finally, js.CallAt(finallyProbe, try.Finally.LeftBrace))
		}
	}
}

// watched returns `{ try body catch (e) { throw %threw(e) } }`.
func watched(body *ast.BlockStatement) *ast.BlockStatement {
	at := body.RightBrace
	thrown := &ast.Identifier{Name: "%thrown", Idx: at}
	again := &ast.ThrowStatement{Throw: at, Argument: js.CallAt(threwProbe, at, thrown)}
	return js.BlockAt(at, &ast.TryStatement{Try: at, Body: body, Catch: &ast.CatchStatement{Catch: at, Parameter: thrown, Body: js.BlockAt(at, again)}})
}

// A thrownValue is the last that left a try block.
type thrownValue struct {
	text        string // empty once a catch or a finally has begun
	from, again int    // the lines where it was thrown, and thrown again by the probe
}

func (in *inspector) threw(call goja.FunctionCall) goja.Value {
	if in.thrown = (thrownValue{from: in.lastLine, again: in.line()}); in.stacksLeft > 0 {
		in.thrown.text = in.values.preview(call.Argument(0))
	}
	return call.Argument(0)
}

func (in *inspector) catching(goja.FunctionCall) goja.Value {
	in.unwound(tracer.Event{Kind: tracer.Recover, State: tracer.StatePanic, Value: in.thrown.text})
	in.thrown = thrownValue{}
	return nil
}

func (in *inspector) finalizing(goja.FunctionCall) goja.Value {
	e := tracer.Event{Kind: tracer.Defer, State: tracer.StateReturn}
	if in.thrown.text != "" {
		e.State, in.thrown.text = tracer.StatePanic, ""
	}
	in.unwound(e)
	return nil
}

// unwound records e while events have frames, so that a loop around a try cannot fill a trace.
func (in *inspector) unwound(e tracer.Event) {
	if in.stacksLeft > 0 && in.line() != 0 {
		in.emitHere(e)
	}
}

// thrownAt returns the line of an exception. One that is no Error has only the
// stack of its last throw, which may be a probe's.
func (h *host) thrownAt(thrown *goja.Exception) int {
	line := h.lineOf(thrown.Stack())
	if in := h.inspector; in.thrown.again == line {
		return cmp.Or(in.thrown.from, line)
	}
	return line
}
