package js

import (
	"slices"

	"github.com/dop251/goja/ast"
)

// Hints are what the source tells of steps that a run has not reached.
type Hints struct {
	StepInTimer map[int]int // the line of a step, by that of the setTimeout whose callback has it
	RacesByHand bool        // it settles a promise of its own from others, as Promise.race does
}

func (t *Tree) Hints() Hints {
	o := Hints{StepInTimer: map[int]int{}}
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

func listens(node ast.Node) bool {
	_, awaits := node.(*ast.AwaitExpression)
	return awaits || MethodCalled(node) == "then"
}

// IsStep goes by the usual name of the workflow's argument.
func (t *Tree) IsStep(node ast.Node) bool {
	if MethodCalled(node) == "" {
		return false
	}
	method, _ := node.(*ast.CallExpression).Callee.(*ast.DotExpression)
	object, ok := method.Left.(*ast.Identifier)
	return ok && t.WrittenName(object) == "step"
}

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
