package js

import (
	"cmp"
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
			o.RacesByHand = o.RacesByHand || methodCalled(n) == "withResolvers"
			if IsNamed(n.Callee, "setTimeout", "setInterval", "setImmediate") && find(n, t.isStep) != nil {
				o.StepInTimer[t.Line(n.Idx0())] = t.Line(find(n, t.isStep).Idx0())
			}
		case *ast.NewExpression:
			o.RacesByHand = o.RacesByHand || IsNamed(n.Callee, "Promise") && find(n, listens) != nil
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
			if awaits = append(awaits, await); find(n.Argument, t.isStep) == nil {
				beforeStep[function] = append(beforeStep[function], await)
			}
		} else if t.isStep(node) {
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
		} else if call, _ := node.(*ast.CallExpression); methodCalled(node) == "finally" {
			spans = append(spans, Span{position(call.LeftParenthesis), position(call.RightParenthesis)})
		}
	})
	return spans
}

func listens(node ast.Node) bool {
	return is[*ast.AwaitExpression](node) || methodCalled(node) == "then"
}

// isStep reports whether node calls a method of step, the usual name of the workflow's argument.
func (t *Tree) isStep(node ast.Node) bool {
	if methodCalled(node) == "" {
		return false
	}
	method, _ := node.(*ast.CallExpression).Callee.(*ast.DotExpression)
	object, ok := method.Left.(*ast.Identifier)
	return ok && t.writtenName(object) == "step"
}

// A Span is a range of source, with both ends included.
type Span struct{ From, To file.Position }

// Has reports whether a position is in the span.
func (s Span) Has(at file.Position) bool {
	return at.Filename == s.From.Filename && !before(at, s.From) && !before(s.To, at)
}

// Spans are ranges of source.
type Spans []Span

// Has reports whether a position is in any of them.
func (spans Spans) Has(at file.Position) bool {
	return slices.ContainsFunc(spans, func(s Span) bool { return s.Has(at) })
}

func before(a, b file.Position) bool { return cmp.Or(a.Line-b.Line, a.Column-b.Column) < 0 }

// A FunctionBody is where a function is, with a name for its frames if the runtime has none.
type FunctionBody struct {
	Span
	Name string
}

// Functions returns every function, outer ones first, and what the user calls each name in the code.
func (t *Tree) Functions(position func(file.Idx) file.Position) (functions []FunctionBody, written map[string]string) {
	written = map[string]string{}
	classOf := map[ast.Node]string{} // by method, of which only the constructor has no name
	Walk(BlockAt(0, *t.TopLevel...), func(node, _ ast.Node) {
		var name *ast.Identifier
		switch n := node.(type) {
		case *ast.FunctionLiteral:
			name = n.Name
		case *ast.ClassLiteral:
			name = n.Name
			for _, element := range n.Body {
				if method, ok := element.(*ast.MethodDefinition); ok && name != nil {
					classOf[method.Body] = t.writtenName(name)
				}
			}
		case *ast.Binding:
			name, _ = n.Target.(*ast.Identifier)
		}
		if name != nil {
			written[name.Name.String()] = t.writtenName(name)
		}
		if isFunction(node) { // a statement may begin where its function does, but not where that one's body does
			body := Span{position(bodyOf(node).Idx0()), position(node.Idx1() - 1)}
			functions = append(functions, FunctionBody{body, cmp.Or(classOf[node], "(anonymous)")})
		}
	})
	return functions, written
}
