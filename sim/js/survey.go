package js

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
)

// A Survey is what this package reads from a program's source, for a host that
// runs it elsewhere by the same rules. Positions are those of the bundle.
type Survey struct {
	Interrupts   []string // nil in a script
	Workflow     string   // its name in the bundle
	WorkflowLine int      // in the user's file
	IsEngine     bool
	RacesByHand  bool              // it settles a promise of its own from others
	Names        map[string]string // what the user calls each function and variable
	Variables    []string          // of the top level
	Statements   []Statement

	functions, finallies []Span
}

// A Statement is where one begins, and the variables that are in scope there.
type Statement struct {
	Line, Column int
	Variables    []string
}

// InFunction reports whether a position is in the body of any function.
func (s *Survey) InFunction(line, column int) bool { return anyHas(s.functions, line, column) }

// InFinally reports whether a position is in clean-up code.
func (s *Survey) InFinally(line, column int) bool { return anyHas(s.finallies, line, column) }

func anyHas(spans []Span, line, column int) bool {
	return slices.ContainsFunc(spans, func(s Span) bool { return s.Has(file.Position{Line: line, Column: column}) })
}

// Survey reads the bundle. Its error is a [*SyntaxError], which
// may only mean that goja lacks some syntax.
func (b Bundle) Survey() (*Survey, error) {
	tree, err := b.withoutImports().parse()
	if err != nil {
		return nil, err
	}
	s := &Survey{Interrupts: tree.Interrupts(), Workflow: tree.WorkflowName, RacesByHand: tree.Hints().RacesByHand}
	if tree.Workflow != nil {
		s.WorkflowLine = tree.Line(tree.Workflow.Idx0())
	}
	s.IsEngine = tree.FindEngine()
	s.read(tree)
	return s, nil
}

func (s *Survey) read(tree *Tree) {
	unmapped := file.NewFile("", tree.File.Source(), tree.File.Base())
	position := func(at file.Idx) file.Position { return unmapped.Position(int(at) - unmapped.Base()) }
	_, s.Names = tree.Functions()
	for _, d := range tree.Declarations() {
		s.Variables = append(s.Variables, d.Name.Name.String())
	}
	Walk(BlockAt(0, *tree.TopLevel()...), func(node, _ ast.Node) {
		if try, ok := node.(*ast.TryStatement); ok && try.Finally != nil {
			s.finallies = append(s.finallies, Span{position(try.Finally.LeftBrace), position(try.Finally.RightBrace)})
		} else if call, _ := node.(*ast.CallExpression); MethodCalled(node) == "finally" {
			s.finallies = append(s.finallies, Span{position(call.LeftParenthesis), position(call.RightParenthesis)})
		} else if IsFunction(node) {
			parts := Children(node)
			s.functions = append(s.functions, Span{position(parts[len(parts)-1].Idx0()), position(node.Idx1())})
		}
	})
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
}
