package js

import (
	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
)

// A third of a long replay's time goes on suspending the workflow at each saved
// step, only to resume it with the very next task. Where neither the program nor
// its trace could tell, `await step.run(…)` gives the result and does not suspend.
const (
	readyProbe = "%ready" // takes the operand, and reports whether the await can be left out
	heldProbe  = "%held"  // gives the result if so, and otherwise the operand
)

// withShortcut turns `await %await(operand)` into
// `%ready(operand) ? %held() : await %await(%held())`.
func withShortcut(await *ast.AwaitExpression) ast.Expression {
	probed, _ := await.Argument.(*ast.CallExpression)
	ready := probe(readyProbe, await.Await, probed.ArgumentList[0], 0)
	held := probe(heldProbe, await.Await, &ast.NullLiteral{Idx: await.Await}, 0)
	probed.ArgumentList[0] = held
	return &ast.ConditionalExpression{Test: ready, Consequent: held, Alternate: await}
}

func (d *driver) installShortcut() {
	var held goja.Value
	d.define(d.vm.GlobalObject(), readyProbe, func(call goja.FunctionCall) goja.Value {
		held = call.Argument(0)
		r := d.scope.run
		if len(r.ready) != 1 || !d.comesNext(r.ready[0], held) {
			return d.vm.ToValue(false)
		}
		s := r.ready[0]
		r.ready[0], r.ready = nil, r.ready[:0]
		r.replay.Take(&s.Call)
		delete(r.outstanding, s.promise.object)
		held, d.lastLine = s.promise.answer, s.Line
		return d.vm.ToValue(true)
	})
	d.define(d.vm.GlobalObject(), heldProbe, func(goja.FunctionCall) (value goja.Value) {
		value, held = held, nil
		return value
	})
}

// comesNext reports whether awaiting operand would give the result of s before
// any other code ran, in a task that has no events.
func (d *driver) comesNext(s *step, operand goja.Value) bool {
	m := &d.micro
	return s.askedAlone && s.promise.object == operand && !s.failed() && s.run.result == nil &&
		len(*m.jobs)+len(m.queue)+len(m.ticks)+len(d.rejections) == 0
}

// runsAlone reports whether the frames of the last call of [host.line] were of one
// async function, resumed after an await, so that no caller goes on when it suspends.
func (h *host) runsAlone() bool {
	if h.tasks < mostTracedTasks || !h.micro.resumed {
		return false
	}
	scripts := 0
	for i := range h.frames {
		switch h.frames[i].SrcName() {
		case trampolineName:
			return scripts == 1
		case "<native>":
		default:
			scripts++
		}
	}
	return false
}
