package goja

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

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
)

// A program is a compiled file. It evaluates to its workflow, if it has one.
type program struct {
	code         *goja.Program
	file         string
	entry        string   // the file's name in stacks
	awaitsAtTop  bool     // it evaluates to a promise
	interrupts   []string // nil in a script
	workflowLine int
	variables    map[string]string // those of the top level, with their names as the user wrote them
	awaits       []*awaitSite
	finallies    []js.Span // finally blocks, and the callbacks of Promise's finally
	featureTests featureTests
	nearMiss     *js.NearMiss // nil in a workflow, and in most scripts
	js.Hints

	// Only for an [inspector].
	statements []statementSite
	functions  []js.FunctionBody // each before those inside it
	written    map[string]string // what the user calls each name in the code

	lines map[goja.StackFrame]int // a replay asks for the same few again and again
}

// An awaitSite is one await in the source.
type awaitSite struct {
	line     int    // 0 in an imported file
	text     string // of the task that resumes it
	main     string // the name of its function, if that is one of [js.Tree.mainFunctions]
	nextStep int    // the line of the next step in its function, or 0
}

func compile(opts js.Options) (*program, error) {
	tree, err := js.Parse(opts)
	if err != nil {
		return nil, err
	}
	p := &program{
		file: cmp.Or(opts.File, tree.Entry), entry: tree.Entry, awaitsAtTop: tree.Wrapped, interrupts: tree.Interrupts(),
		lines: map[goja.StackFrame]int{},
	}
	p.Hints, p.variables = tree.Hints(), map[string]string{}
	for _, d := range tree.Declarations() {
		p.variables[d.Name.Name.String()] = tree.WrittenName(d.Name)
	}
	p.featureTests = findFeatureTests(tree)
	if opts.Lines || opts.Stacks {
		p.functions, p.written = tree.Functions()
	}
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
		p.workflowLine = tree.Line(tree.Workflow.Idx0())
		endWithWorkflow(tree)
	} else if p.nearMiss = tree.NearMiss(); p.nearMiss != nil {
		probeEntry(p.nearMiss)
	}
	isModule := tree.IsModule()
	if p.code, err = goja.CompileAST(tree.Program, isModule); err != nil {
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
	body := t.TopLevel()
	*body = append(*body, last)
}

func (p *program) instrument(tree *js.Tree) {
	mains := tree.MainFunctions()
	beforeStep := map[ast.Node][]*awaitSite{} // by function
	awaitsOfSteps := map[*ast.AwaitExpression]*ast.CallExpression{}
	js.Walk(tree.Program, func(node, function ast.Node) {
		placeEndlessLoop(node)
		switch n := node.(type) {
		case *ast.AwaitExpression:
			site := &awaitSite{line: tree.Line(n.Await), text: "await", main: mains[function]}
			if site.line != 0 {
				site.text += " on line " + strconv.Itoa(site.line)
			}
			operand := n.Argument
			if call, _ := operand.(*ast.CallExpression); js.MethodCalled(operand) == "run" && tree.IsStep(call) && len(call.ArgumentList) == 2 {
				awaitsOfSteps[n] = call
			}
			n.Argument = probe(awaitProbe, n.Await, operand, len(p.awaits))
			p.awaits = append(p.awaits, site)
			if js.Find(operand, tree.IsStep) == nil {
				beforeStep[function] = append(beforeStep[function], site)
			}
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
		case *ast.TryStatement:
			if n.Finally != nil {
				p.finallies = append(p.finallies, js.Span{From: tree.Position(n.Finally.LeftBrace), To: tree.Position(n.Finally.RightBrace)})
			}
		case *ast.CallExpression:
			if tree.IsStep(n) {
				for _, site := range beforeStep[function] {
					site.nextStep = tree.Line(n.Idx0())
				}
				delete(beforeStep, function)
			}
			if js.MethodCalled(n) == "finally" {
				p.finallies = append(p.finallies, js.Span{From: tree.Position(n.LeftParenthesis), To: tree.Position(n.RightParenthesis)})
			}
		}
	})
	js.Rewrite(tree.Program, func(e ast.Expression) ast.Expression {
		if await, _ := e.(*ast.AwaitExpression); awaitsOfSteps[await] != nil && tree.Workflow != nil {
			return withShortcut(await, awaitsOfSteps[await])
		}
		return e
	})
}

// probe returns the call name(operand, number).
func probe(name unistring.String, at file.Idx, operand ast.Expression, number int) ast.Expression {
	return &ast.CallExpression{
		Callee:          &ast.Identifier{Name: name, Idx: at},
		ArgumentList:    []ast.Expression{operand, &ast.NumberLiteral{Idx: at, Value: int64(number)}},
		LeftParenthesis: at, RightParenthesis: operand.Idx1() - 1,
	}
}

// inFinally reports whether any of the frames is in clean-up code.
func (p *program) inFinally(frames []goja.StackFrame) bool {
	return slices.ContainsFunc(frames, func(frame goja.StackFrame) bool {
		at := frame.Position()
		return slices.ContainsFunc(p.finallies, func(s js.Span) bool { return s.Has(at) })
	})
}

// lineOf returns the line of the innermost frame that is in the entry file, or 0.
func (p *program) lineOf(frames []goja.StackFrame) int {
	for _, frame := range frames {
		line, known := p.lines[frame]
		if !known {
			if at := frame.Position(); at.Filename == p.entry {
				line = at.Line
			}
			p.lines[frame] = line
		}
		if line != 0 {
			return line
		}
	}
	return 0
}
