package js

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"reentry/sim"
	"reentry/sim/internal/async"
)

// Facts are what every host needs to know about a program before it runs.
type Facts struct {
	async.Hints
	Workflow   string   // the name in the code of the workflow or the engine
	Interrupts []string // those that the workflow can run under, the default first; nil if there is none
	IsEngine   bool
	NearMiss   *NearMiss // nil in a workflow, and in most scripts

	Names     map[string]string // what the user calls each function and variable
	Variables []string          // of the top level
	Functions Spans             // their bodies, outer ones first
	Helpers   Spans             // the outermost of those that call no step, and are neither the workflow nor in a createFunction
	Finallies Spans             // the finally blocks, and the arguments of Promise's finally
}

// Facts reads the tree. Spans are in the terms of position.
func (t *Tree) Facts(position func(file.Idx) file.Position) Facts {
	f := Facts{NearMiss: t.nearMiss, Names: map[string]string{}, Variables: slices.Sorted(maps.Keys(t.declared))}
	if t.Workflow != nil {
		f.WorkflowLine, f.Interrupts = t.Line(t.Workflow.Idx0()), []string{string(sim.Park), string(sim.Panic)}
		if fn, ok := t.Workflow.(*ast.FunctionLiteral); ok && fn.Generator {
			f.Interrupts = []string{string(sim.Channel)}
		}
	} else if engine := t.own["engine"]; isFunction(engine.value) {
		f.IsEngine = t.driveUnlessMentioned(engine) == nil
	}
	f.Workflow, f.StepInTimer = t.workflowName, map[int]int{}

	classOf := map[ast.Node]string{} // by method, of which only the constructor has no name
	var inngestEnd file.Idx
	Walk(BlockAt(0, *t.TopLevel...), func(node, outer ast.Node) {
		var name *ast.Identifier
		switch n := node.(type) {
		case *ast.CallExpression:
			f.RacesByHand = f.RacesByHand || methodCalled(n) == "withResolvers"
			if methodCalled(n) == "createFunction" {
				inngestEnd = n.Idx1()
			}
			if t.isStep(n) || n.Idx1() == inngestEnd {
				f.Helpers = slices.DeleteFunc(f.Helpers, func(s Span) bool { return s.Has(position(n.Idx0())) })
			}
			if methodCalled(n) == "finally" {
				f.Finallies = append(f.Finallies, Span{From: position(n.LeftParenthesis), To: position(n.RightParenthesis)})
			} else if IsNamed(n.Callee, "setTimeout", "setInterval", "setImmediate") && find(n, t.isStep) != nil {
				f.StepInTimer[t.Line(n.Idx0())] = t.Line(find(n, t.isStep).Idx0())
			}
		case *ast.NewExpression:
			f.RacesByHand = f.RacesByHand || IsNamed(n.Callee, "Promise") && find(n, listens) != nil
		case *ast.TryStatement:
			if n.Finally != nil {
				f.Finallies = append(f.Finallies, Span{From: position(n.Finally.LeftBrace), To: position(n.Finally.RightBrace)})
			}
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
			f.Names[name.Name.String()] = t.writtenName(name)
		}
		if isFunction(node) { // a statement may begin where its function does, but not where that one's body does
			f.Functions = append(f.Functions, Span{position(bodyOf(node).Idx0()), position(node.Idx1() - 1), classOf[node]})
			if outer == nil && node != t.Workflow && node.Idx0() > inngestEnd {
				f.Helpers = append(f.Helpers, f.Functions[len(f.Functions)-1])
			}
		}
	})
	return f
}

func listens(node ast.Node) bool {
	return is[*ast.AwaitExpression](node) || methodCalled(node) == "then"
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
type Span struct {
	From, To file.Position
	Class    string // if it is the body of a method
}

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

// A Survey is what a host needs to know about a bundle that it runs outside goja.
// Positions are those of the bundle.
type Survey struct {
	Facts
	Statements []Statement
	Awaits     []async.Await // those that a warning may depend on
	Probes     []Insertion   // call the runner with an index into Awaits and the operand, or with -1 when the near miss is entered
}

// A Statement is where a statement begins, and the variables that are in scope there.
type Statement struct {
	Line, Column int
	Variables    []string
}

// An Insertion is code to be written into the bundle. Line and Column count from 1.
type Insertion struct {
	Line, Column int
	Code         string
}

// Survey reads the bundle. Its error is a [*SyntaxError], which may only mean that
// goja's parser lacks some syntax.
func (b Bundle) Survey() (*Survey, error) {
	tree, err := b.withoutImports().parse()
	if err != nil {
		return nil, err
	}
	position := tree.codePosition
	s := &Survey{Facts: tree.Facts(position)}
	s.addProbes(tree)
	tree.BeforeStatements(func(at file.Idx, inScope []Variable) ast.Expression {
		statement := Statement{Line: position(at).Line, Column: position(at).Column, Variables: []string{}}
		for _, v := range inScope {
			if tree.Position(v.ID.Idx).Filename == tree.Position(at).Filename {
				statement.Variables, s.Names[v.ID.Name.String()] = append(statement.Variables, v.ID.Name.String()), v.Written
			}
		}
		s.Statements = append(s.Statements, statement)
		return nil
	})
	return s, nil
}

func (s *Survey) addProbes(tree *Tree) {
	insert := func(at file.Idx, code string) {
		s.Probes = append(s.Probes, Insertion{tree.codePosition(at).Line, tree.codePosition(at).Column, code})
	}
	const probe = `globalThis[Symbol.for("reentry.await")]`
	isScript, setsTimers := tree.Workflow == nil, timerName.MatchString(tree.source)
	for _, await := range tree.Awaits() {
		switch operand := await.Node.Argument.(type) {
		case *ast.CallExpression, *ast.NewExpression, *ast.Identifier, *ast.DotExpression, *ast.BracketExpression: // the parser knows where these end
			if isScript && await.Main != "" || !isScript && setsTimers && await.NextStep != 0 {
				insert(await.Node.Await+file.Idx(len("await ")), fmt.Sprintf("%s(%d, ", probe, len(s.Awaits)))
				insert(operand.Idx1(), ")")
				s.Awaits = append(s.Awaits, await.Await)
			}
		}
	}
	switch body := s.NearMiss.Body().(type) {
	case *ast.ExpressionBody:
		insert(body.Idx0(), probe+"(-1) ? 0 : ")
	case *ast.BlockStatement:
		at := body.LeftBrace + 1
		if count := directives(body.List); count > 0 {
			at = body.List[count-1].Idx1()
		}
		insert(at, ";"+probe+"(-1);")
	}
}

var timerName = regexp.MustCompile(`\bset(Timeout|Interval|Immediate)\b`)
