package goja

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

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
)

// A program is a compiled file. It evaluates to its workflow, if it has one.
type program struct {
	code         *goja.Program
	file         string
	entry        string   // the file's name in stacks
	awaitsAtTop  bool     // it evaluates to a promise
	interrupts   []string // nil in a script
	variables    []string // of the top level
	awaits       []*awaitSite
	finallies    js.Spans
	featureTests featureTests
	nearMiss     *js.NearMiss // nil in a workflow, and in most scripts
	async.Hints

	statements []statementSite   // only with Options.Lines
	functions  []js.FunctionBody // each before those inside it
	written    map[string]string // what the user calls each name in the code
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
	p := &program{
		file: cmp.Or(opts.File, tree.Entry), entry: tree.Entry, awaitsAtTop: tree.Wrapped, interrupts: tree.Interrupts(),
		variables: tree.Variables(), Hints: tree.Hints(), featureTests: findFeatureTests(tree), finallies: tree.Finallies(tree.Position),
	}
	p.functions, p.written = tree.Functions(tree.Position)
	if opts.Lines {
		p.probeStatements(tree) // first, since other probes move where a statement begins
	}
	p.instrument(tree)
	if opts.Lines || opts.Stacks {
		p.probeCalls(tree)
	}
	if opts.Stacks {
		probeTries(tree)
	}
	if tree.FindEngine() {
		p.interrupts = []string{trial.Yours, trial.Sim}
	}
	if tree.Workflow != nil {
		endWithWorkflow(tree)
	} else if p.nearMiss = tree.NearMiss; p.nearMiss.Body() != nil {
		js.Prepend(p.nearMiss.Body(), js.CallAt(enteredProbe, p.nearMiss.Body().Idx0()))
	}
	if p.code, err = goja.CompileAST(tree.Program, tree.IsModule); err != nil {
		return nil, tree.Explain(err)
	}
	return p, nil
}

func endWithWorkflow(t *js.Tree) {
	at := t.Workflow.Idx0()
	name := &ast.Identifier{Name: unistring.NewFromString(t.WorkflowName), Idx: at}
	var last ast.Statement = &ast.ExpressionStatement{Expression: name}
	if t.Wrapped {
		last = &ast.ReturnStatement{Return: at, Argument: name}
	}
	body := t.TopLevel
	*body = append(*body, last)
}

func (p *program) instrument(tree *js.Tree) {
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
			if n.Operator == token.INSTANCEOF && tree.Workflow != nil {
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
	return slices.ContainsFunc(frames, func(frame goja.StackFrame) bool { return p.finallies.Has(frame.Position()) })
}
