package goja

import (
	"fmt"
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"reentry/sim"
	"reentry/sim/internal/async"
	"reentry/sim/internal/trial"
	"reentry/sim/js"
)

// goja cannot say where a suspended function waits, nor where a plain value
// was thrown, nor what an instanceof tests, so each of these passes its operands
// through a probe. No source text can spell these names.
const (
	awaitProbe    = "%await"
	lineProbe     = "%line"
	instanceProbe = "%instance"
	classProbe    = "%class"
	enteredProbe  = "%entered" // a script has called its own workflow

	// These follow calls and what unwinds them. None keeps a value.
	asyncProbe   = "%async"   // an async function has begun
	yieldProbe   = "%yield"   // takes the operand, and 1 if it is delegated to
	threwProbe   = "%threw"   // takes what is on its way to a catch or a finally
	catchProbe   = "%catch"   // a catch has begun
	finallyProbe = "%finally" // a finally has begun
)

// A program is a compiled file. It evaluates to its workflow, if it has one.
type program struct {
	js.Facts
	code         *goja.Program
	entry        string // the file's name in stacks
	awaitsAtTop  bool   // it evaluates to a promise
	awaits       []*awaitSite
	statements   []statementSite // only with Options.Lines
	featureTests featureTests
}

// An awaitSite is one await in the source.
type awaitSite struct {
	async.Await
	text string // of the task that resumes it
}

func compile(opts js.Options) (*program, error) {
	tree, err := js.Parse(opts)
	if err != nil {
		return nil, err
	}
	p := &program{Facts: tree.Facts(tree.Position), entry: tree.Entry, awaitsAtTop: tree.Wrapped, featureTests: findFeatureTests(tree)}
	if opts.Lines {
		p.probeStatements(tree) // first, since other probes move where a statement begins
	}
	p.instrument(tree, opts.Lines || opts.Stacks)
	if opts.Stacks {
		probeTries(tree)
	}
	if p.IsEngine {
		p.Interrupts = []string{trial.Yours, trial.Sim}
	}
	if tree.Workflow != nil {
		name := &ast.Identifier{Name: unistring.NewFromString(p.Workflow), Idx: tree.Workflow.Idx0()}
		var last ast.Statement = &ast.ExpressionStatement{Expression: name}
		if tree.Wrapped {
			last = &ast.ReturnStatement{Return: name.Idx, Argument: name}
		}
		*tree.TopLevel = append(*tree.TopLevel, last)
	} else if body := p.NearMiss.Body(); body != nil {
		js.Prepend(body, js.CallAt(enteredProbe, body.Idx0()))
	}
	if p.code, err = goja.CompileAST(tree.Program, tree.IsModule); err != nil {
		return nil, tree.Explain(err)
	}
	return p, nil
}

// instrument adds the probes that every run has and, with followCalls, those that find suspended callers.
func (p *program) instrument(tree *js.Tree, followCalls bool) {
	for i, await := range tree.Awaits() {
		site, n := &awaitSite{Await: await.Await, text: "await"}, await.Node
		if site.Line != 0 {
			site.text = fmt.Sprint("await on line ", site.Line)
		}
		p.awaits, n.Argument = append(p.awaits, site), probe(awaitProbe, n.Await, n.Argument, i)
	}
	js.Walk(tree.Program, func(node, _ ast.Node) {
		placeEndlessLoop(node)
		switch n := node.(type) {
		case *ast.BinaryExpression:
			if n.Operator == token.INSTANCEOF && p.Interrupts != nil {
				at := n.Right.Idx0()
				n.Left, n.Right = probe(instanceProbe, at, n.Left, 0), probe(classProbe, at, n.Right, tree.Line(at))
			}
		case *ast.ThrowStatement:
			n.Argument = probe(lineProbe, n.Throw, n.Argument, tree.Line(n.Throw))
		case *ast.YieldExpression:
			if n.Argument == nil {
				n.Argument = &ast.Identifier{Name: "undefined", Idx: n.Yield}
			}
			n.Argument = probe(lineProbe, n.Yield, n.Argument, tree.Line(n.Yield))
			if followCalls && slices.Contains(p.Interrupts, string(sim.Channel)) {
				n.Argument = probe(yieldProbe, n.Yield, n.Argument, map[bool]int{true: 1}[n.Delegate])
			}
		case *ast.FunctionLiteral:
			if followCalls && n.Async {
				js.Prepend(n.Body, js.CallAt(asyncProbe, n.Body.Idx0()))
			}
		case *ast.ArrowFunctionLiteral:
			if followCalls && n.Async {
				js.Prepend(n.Body, js.CallAt(asyncProbe, n.Body.Idx0()))
			}
		}
	})
}

// placeEndlessLoop gives a position to the code of a loop that has no test, or
// a constant one. goja would count it to the statement before.
func placeEndlessLoop(node ast.Node) {
	switch test, body := js.LoopParts(node); test.(type) {
	case nil, *ast.BooleanLiteral, *ast.NumberLiteral:
		if body != nil {
			at := node.Idx0()
			*body = js.BlockAt(at, &ast.ExpressionStatement{Expression: &ast.Identifier{Name: lineProbe, Idx: at}}, *body)
		}
	}
}

// probe returns the call name(operand, number).
func probe(name unistring.String, at file.Idx, operand ast.Expression, number int) ast.Expression {
	return &ast.CallExpression{
		Callee:          &ast.Identifier{Name: name, Idx: at},
		ArgumentList:    []ast.Expression{operand, &ast.NumberLiteral{Idx: at, Value: int64(number)}},
		LeftParenthesis: at, RightParenthesis: operand.Idx1() - 1,
	}
}

// inFinally reports whether any of the frames is in cleanup code.
func (p *program) inFinally(frames []goja.StackFrame) bool {
	return slices.ContainsFunc(frames, func(frame goja.StackFrame) bool { return p.Finallies.Has(frame.Position()) })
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
