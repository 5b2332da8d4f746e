package js

import (
	"slices"

	"github.com/dop251/goja/ast"
)

// Hints are what the source tells of steps that a run has not reached.
type hints struct {
	stepInTimer map[int]int // the line of a step, by that of the setTimeout whose callback has it
	racesByHand bool        // it settles a promise of its own from others, as Promise.race does
}

func (t *syntaxTree) hints() hints {
	o := hints{stepInTimer: map[int]int{}}
	walk(t.Program, func(node, _ ast.Node) {
		switch n := node.(type) {
		case *ast.CallExpression:
			o.racesByHand = o.racesByHand || methodCalled(n) == "withResolvers"
			if !isNamed(n.Callee, "setTimeout", "setInterval", "setImmediate") {
				break
			}
			if step := find(n, t.isStep); step != nil {
				o.stepInTimer[t.line(n.Idx0())] = t.line(step.Idx0())
			}
		case *ast.NewExpression:
			o.racesByHand = o.racesByHand || isNamed(n.Callee, "Promise") && find(n, listens) != nil
		}
	})
	return o
}

func listens(node ast.Node) bool {
	_, awaits := node.(*ast.AwaitExpression)
	return awaits || methodCalled(node) == "then"
}

// isStep goes by the usual name of the workflow's argument.
func (t *syntaxTree) isStep(node ast.Node) bool {
	if methodCalled(node) == "" {
		return false
	}
	method, _ := node.(*ast.CallExpression).Callee.(*ast.DotExpression)
	object, ok := method.Left.(*ast.Identifier)
	return ok && t.writtenName(object) == "step"
}

func isNamed(e ast.Expression, names ...string) bool {
	id, ok := e.(*ast.Identifier)
	return ok && slices.Contains(names, id.Name.String())
}

// find returns the first node at or below root that matches, or nil.
func find(root ast.Node, matches func(ast.Node) bool) (found ast.Node) {
	walk(root, func(node, _ ast.Node) {
		if found == nil && matches(node) {
			found = node
		}
	})
	return found
}
