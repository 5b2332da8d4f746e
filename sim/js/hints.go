package js

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"reentry/sim/internal/async"
)

// Hints returns what the source says about steps that a run may not reach.
func (t *Tree) Hints() async.Hints {
	o := async.Hints{StepInTimer: map[int]int{}}
	if t.Workflow != nil {
		o.WorkflowLine = t.Line(t.Workflow.Idx0())
	}
	Walk(t.Program, func(node, _ ast.Node) {
		switch n := node.(type) {
		case *ast.CallExpression:
			o.RacesByHand = o.RacesByHand || MethodCalled(n) == "withResolvers"
			if !IsNamed(n.Callee, "setTimeout", "setInterval", "setImmediate") {
				break
			}
			if step := Find(n, t.IsStep); step != nil {
				o.StepInTimer[t.Line(n.Idx0())] = t.Line(step.Idx0())
			}
		case *ast.NewExpression:
			o.RacesByHand = o.RacesByHand || IsNamed(n.Callee, "Promise") && Find(n, listens) != nil
		}
	})
	return o
}

// An Await is one await, with its syntax.
type Await struct {
	async.Await
	Node *ast.AwaitExpression
}

// Awaits returns every await, in source order.
func (t *Tree) Awaits() (awaits []*Await) {
	mains, beforeStep := t.mainFunctions(), map[ast.Node][]*Await{} // by function
	Walk(t.Program, func(node, function ast.Node) {
		if n, ok := node.(*ast.AwaitExpression); ok {
			await := &Await{async.Await{Line: t.Line(n.Await), Main: mains[function]}, n}
			if awaits = append(awaits, await); Find(n.Argument, t.IsStep) == nil {
				beforeStep[function] = append(beforeStep[function], await)
			}
		} else if t.IsStep(node) {
			for _, await := range beforeStep[function] {
				await.NextStep = t.Line(node.Idx0())
			}
			delete(beforeStep, function)
		}
	})
	return awaits
}

// Finallies returns the finally blocks, and the arguments of Promise's finally.
func (t *Tree) Finallies(position func(file.Idx) file.Position) (spans Spans) {
	Walk(t.Program, func(node, _ ast.Node) {
		if try, ok := node.(*ast.TryStatement); ok && try.Finally != nil {
			spans = append(spans, Span{position(try.Finally.LeftBrace), position(try.Finally.RightBrace)})
		} else if call, _ := node.(*ast.CallExpression); MethodCalled(node) == "finally" {
			spans = append(spans, Span{position(call.LeftParenthesis), position(call.RightParenthesis)})
		}
	})
	return spans
}

func listens(node ast.Node) bool {
	_, awaits := node.(*ast.AwaitExpression)
	return awaits || MethodCalled(node) == "then"
}

// IsStep reports whether node calls a method of step, the usual name of the workflow's argument.
func (t *Tree) IsStep(node ast.Node) bool {
	if MethodCalled(node) == "" {
		return false
	}
	method, _ := node.(*ast.CallExpression).Callee.(*ast.DotExpression)
	object, ok := method.Left.(*ast.Identifier)
	return ok && t.WrittenName(object) == "step"
}

// IsNamed reports whether e is an identifier with one of the names.
func IsNamed(e ast.Expression, names ...string) bool {
	id, ok := e.(*ast.Identifier)
	return ok && slices.Contains(names, id.Name.String())
}

// Find returns the first node at or below root that matches, or nil.
func Find(root ast.Node, matches func(ast.Node) bool) (found ast.Node) {
	Walk(root, func(node, _ ast.Node) {
		if found == nil && matches(node) {
			found = node
		}
	})
	return found
}
