package js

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
	finallies    []span // finally blocks, and the callbacks of Promise's finally
	featureTests featureTests
	nearMiss     *nearMiss // nil in a workflow, and in most scripts
	hints

	// Only for an [inspector].
	statements []statementSite
	functions  []functionBody    // each before those inside it
	written    map[string]string // what the user calls each name in the code

	lines map[goja.StackFrame]int // a replay asks for the same few again and again
}

// An awaitSite is one await in the source.
type awaitSite struct {
	line     int    // 0 in an imported file
	text     string // of the task that resumes it
	main     string // the name of its function, if that is one of [syntaxTree.mainFunctions]
	nextStep int    // the line of the next step in its function, or 0
}

type span struct{ from, to file.Position }

func (s span) has(at file.Position) bool {
	return at.Filename == s.from.Filename && !before(at, s.from) && !before(s.to, at)
}

func compile(opts Options) (*program, error) {
	tree, syntaxErr := parse(opts)
	if syntaxErr != nil {
		return nil, syntaxErr
	}
	p := &program{
		file: cmp.Or(opts.File, tree.entry), entry: tree.entry, awaitsAtTop: tree.wrapped, interrupts: tree.interrupts(),
		lines: map[goja.StackFrame]int{},
	}
	p.hints, p.variables = tree.hints(), map[string]string{}
	for _, d := range tree.declarations() {
		p.variables[d.name.Name.String()] = tree.writtenName(d.name)
	}
	p.featureTests = tree.featureTests()
	if opts.inspects() {
		p.nameFunctions(tree)
	}
	if opts.Lines {
		p.probeStatements(tree) // first, since other probes move where a statement begins
	}
	p.instrument(tree)
	if opts.inspects() {
		p.probeCalls(tree)
	}
	if opts.Stacks {
		probeTries(tree)
	}
	if tree.findEngine() {
		p.interrupts = []string{trial.Yours, trial.Sim}
	}
	if tree.workflow != nil {
		p.workflowLine = tree.line(tree.workflow.Idx0())
		tree.endWithWorkflow()
	} else if p.nearMiss = cmp.Or(tree.mentioned, tree.misdeclared()); p.nearMiss != nil {
		p.nearMiss.probeEntry()
	}
	var err error
	isModule := tree.bundle != nil
	if p.code, err = goja.CompileAST(tree.Program, isModule); err != nil {
		return nil, tree.explain(err)
	}
	return p, nil
}

func (t *syntaxTree) endWithWorkflow() {
	at := t.workflow.Idx0()
	name := &ast.Identifier{Name: unistring.NewFromString(t.workflowName), Idx: at}
	var last ast.Statement = &ast.ExpressionStatement{Expression: name}
	if t.wrapped {
		last = &ast.ReturnStatement{Return: at, Argument: name}
	}
	body := t.topLevel()
	*body = append(*body, last)
}

func (p *program) instrument(tree *syntaxTree) {
	mains := tree.mainFunctions()
	beforeStep := map[ast.Node][]*awaitSite{} // by function
	awaitsOfSteps := map[*ast.AwaitExpression]*ast.CallExpression{}
	walk(tree.Program, func(node, function ast.Node) {
		placeEndlessLoop(node)
		switch n := node.(type) {
		case *ast.AwaitExpression:
			site := &awaitSite{line: tree.line(n.Await), text: "await", main: mains[function]}
			if site.line != 0 {
				site.text += " on line " + strconv.Itoa(site.line)
			}
			operand := n.Argument
			if call, _ := operand.(*ast.CallExpression); methodCalled(operand) == "run" && tree.isStep(call) && len(call.ArgumentList) == 2 {
				awaitsOfSteps[n] = call
			}
			n.Argument = probe(awaitProbe, n.Await, operand, len(p.awaits))
			p.awaits = append(p.awaits, site)
			if find(operand, tree.isStep) == nil {
				beforeStep[function] = append(beforeStep[function], site)
			}
		case *ast.BinaryExpression:
			if n.Operator == token.INSTANCEOF && tree.workflow != nil {
				at := n.Right.Idx0()
				n.Left, n.Right = probe(instanceProbe, at, n.Left, 0), probe(classProbe, at, n.Right, tree.line(at))
			}
		case *ast.ThrowStatement:
			n.Argument = probe(lineProbe, n.Throw, n.Argument, tree.line(n.Throw))
		case *ast.YieldExpression:
			if n.Argument == nil {
				n.Argument = &ast.Identifier{Name: "undefined", Idx: n.Yield}
			}
			n.Argument = probe(lineProbe, n.Yield, n.Argument, tree.line(n.Yield))
		case *ast.TryStatement:
			if n.Finally != nil {
				p.finallies = append(p.finallies, span{tree.position(n.Finally.LeftBrace), tree.position(n.Finally.RightBrace)})
			}
		case *ast.CallExpression:
			if tree.isStep(n) {
				for _, site := range beforeStep[function] {
					site.nextStep = tree.line(n.Idx0())
				}
				delete(beforeStep, function)
			}
			if methodCalled(n) == "finally" {
				p.finallies = append(p.finallies, span{tree.position(n.LeftParenthesis), tree.position(n.RightParenthesis)})
			}
		}
	})
	rewrite(tree.Program, func(e ast.Expression) ast.Expression {
		if await, _ := e.(*ast.AwaitExpression); awaitsOfSteps[await] != nil && tree.workflow != nil {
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
		return slices.ContainsFunc(p.finallies, func(s span) bool { return s.has(at) })
	})
}

func before(a, b file.Position) bool { return cmp.Or(a.Line-b.Line, a.Column-b.Column) < 0 }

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
