package js

import (
	"cmp"
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/unistring"
)

// goja cannot say where a suspended function waits, nor where a plain value
// was thrown, so each await, yield and throw passes its operand through a
// probe. No source text can spell these names.
const (
	awaitProbe = "%await"
	lineProbe  = "%line"
)

// A program is a compiled file.
type program struct {
	code         *goja.Program
	file         string
	module       bool     // it evaluates to a promise, for it has a top-level await
	interrupts   []string // nil in a script
	workflowLine int
	finallies    []span // finally blocks, and the callbacks of Promise's finally
}

type span struct{ from, to file.Position }

func compile(name, source string) (*program, error) {
	tree, syntaxErr := parse(name, source)
	if syntaxErr != nil {
		return nil, syntaxErr
	}
	p := &program{file: tree.File.Name(), module: tree.module, interrupts: tree.interrupts()}
	if workflow := tree.workflow(); workflow != nil {
		p.workflowLine = tree.position(workflow.Idx0()).Line
	}
	walk(tree.Program, func(node ast.Node) { p.instrument(tree, node) })
	var err error
	if p.code, err = goja.CompileAST(tree.Program, false); err != nil {
		return nil, tree.explain(err)
	}
	return p, nil
}

func (p *program) instrument(tree *syntaxTree, node ast.Node) {
	switch n := node.(type) {
	case *ast.AwaitExpression:
		n.Argument = tree.probe(awaitProbe, n.Await, n.Argument)
	case *ast.ThrowStatement:
		n.Argument = tree.probe(lineProbe, n.Throw, n.Argument)
	case *ast.YieldExpression:
		if n.Argument == nil {
			n.Argument = &ast.Identifier{Name: "undefined", Idx: n.Yield}
		}
		n.Argument = tree.probe(lineProbe, n.Yield, n.Argument)
	case *ast.TryStatement:
		if n.Finally != nil {
			p.finallies = append(p.finallies, span{tree.position(n.Finally.LeftBrace), tree.position(n.Finally.RightBrace)})
		}
	case *ast.CallExpression:
		if method, ok := n.Callee.(*ast.DotExpression); ok && method.Identifier.Name == "finally" {
			p.finallies = append(p.finallies, span{tree.position(n.LeftParenthesis), tree.position(n.RightParenthesis)})
		}
	}
}

// probe returns the call name(operand, line).
func (t *syntaxTree) probe(name unistring.String, at file.Idx, operand ast.Expression) ast.Expression {
	line := &ast.NumberLiteral{Idx: at, Value: int64(t.position(at).Line)}
	return &ast.CallExpression{
		Callee:          &ast.Identifier{Name: name, Idx: at},
		ArgumentList:    []ast.Expression{operand, line},
		LeftParenthesis: at, RightParenthesis: operand.Idx1() - 1,
	}
}

// inFinally reports whether any of the frames is in clean-up code.
func (p *program) inFinally(frames []goja.StackFrame) bool {
	return slices.ContainsFunc(frames, func(frame goja.StackFrame) bool {
		return frame.SrcName() == p.file && slices.ContainsFunc(p.finallies, func(s span) bool {
			return before(s.from, frame.Position()) && before(frame.Position(), s.to)
		})
	})
}

func before(a, b file.Position) bool { return cmp.Or(a.Line-b.Line, a.Column-b.Column) < 0 }

// lineOf returns the line of the innermost frame that is in the program, or 0.
func (p *program) lineOf(frames []goja.StackFrame) int {
	for i := range frames {
		if frames[i].SrcName() == p.file {
			return frames[i].Position().Line
		}
	}
	return 0
}
