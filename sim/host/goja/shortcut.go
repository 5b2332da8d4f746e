package goja

import (
	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"reentry/sim/js"
)

// A long replay would spend most of its time making a closure and a promise for
// each saved step, and on suspending the workflow only to resume it with the very
// next task. If the program cannot see the difference, and that task would have no events,
// `await step.run(id, fn)` gives the result with none of that.
const (
	readyProbe = "%ready" // takes step and the arguments, and reports whether it has the result
	heldProbe  = "%held"  // gives the result if so, and otherwise each argument in turn
)

// withShortcut turns `await %await(step.run(id, () => …))` into
// `%ready(step, id) ? %held() : await %await(step.run(%held(), () => …))`.
func withShortcut(await ast.Expression, call *ast.CallExpression) ast.Expression {
	for _, argument := range call.ArgumentList {
		if _, spread := argument.(*ast.SpreadElement); spread {
			return await
		}
	}
	method, _ := call.Callee.(*ast.DotExpression)
	at, end := call.LeftParenthesis, call.RightParenthesis
	held := &ast.CallExpression{Callee: &ast.Identifier{Name: heldProbe, Idx: at}, LeftParenthesis: at, RightParenthesis: end}
	ready := &ast.CallExpression{
		Callee: &ast.Identifier{Name: readyProbe, Idx: at}, LeftParenthesis: at, RightParenthesis: end,
		ArgumentList: []ast.Expression{method.Left},
	}
	for i, argument := range call.ArgumentList {
		if i == 0 || !js.IsFunction(argument) {
			ready.ArgumentList, call.ArgumentList[i] = append(ready.ArgumentList, argument), held
		}
	}
	return &ast.ConditionalExpression{Test: ready, Consequent: held, Alternate: await}
}

func (d *driver) installShortcut() {
	var held [2]goja.Value
	d.define(d.vm.GlobalObject(), readyProbe, func(call goja.FunctionCall) goja.Value {
		r := d.scope.run
		object, id, fn := call.Argument(0), call.Argument(1), r.runMethod // any function can stand in for a literal
		if len(call.Arguments) > 2 {
			fn = call.Arguments[2]
		}
		result := d.shortcut(r, object, id, fn)
		if held = [2]goja.Value{result}; result == nil {
			held = [2]goja.Value{id, fn}
		}
		return d.vm.ToValue(result != nil)
	})
	d.define(d.vm.GlobalObject(), heldProbe, func(goja.FunctionCall) (first goja.Value) {
		first, held = held[0], [2]goja.Value{held[1]}
		return first
	})
}

// shortcut returns a step's saved result, or nil if the call is to be made in full.
func (d *driver) shortcut(r *run, object, id, fn goja.Value) goja.Value {
	if !d.nothingComesFirst(r) {
		return nil
	}
	if owner, ok := object.(*goja.Object); !ok || owner.Get("run") != r.runMethod {
		return nil
	}
	line := d.line()
	if !d.hasNoCaller() {
		return nil
	}
	s := d.stepToRun(id, fn)
	s.run, s.Line = r, line
	if !r.LookUp(&s.Step) || s.Throws() {
		r.askedAhead = s
		return nil
	}
	watchCollection(d, s, s) // there is no promise, so the call stands for it
	r.Take(&s.Step)
	d.lastLine = line
	return d.answerOf(s)
}

// nothingComesFirst reports whether an await of a saved step would be resumed
// before any other code ran, by a task that has no events.
func (d *driver) nothingComesFirst(r *run) bool {
	m := &d.micro
	return d.tasks >= maxTracedTasks && m.resumed && m.jobs != nil &&
		d.scope.step == nil && r.runMethod != nil && r.Idle() &&
		len(*m.jobs)+len(m.queue)+len(m.ticks)+len(d.rejections) == 0
}

// hasNoCaller reports whether the last call of [host.line] found just one
// function on the stack, so that no other would continue if it were suspended.
func (h *host) hasNoCaller() bool {
	functions := 0
	for i := range h.frames {
		switch h.frames[i].SrcName() {
		case trampolineName:
			return functions == 1
		case "<native>":
		default:
			functions++
		}
	}
	return false
}
