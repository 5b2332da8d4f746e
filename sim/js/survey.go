package js

import (
	"fmt"
	"regexp"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"reentry/sim/internal/async"
)

// A Survey is what a host needs to know about a bundle that it runs outside goja.
// Positions are those of the bundle.
type Survey struct {
	async.Hints
	Interrupts []string // nil in a script
	Workflow   string   // its name in the bundle
	IsEngine   bool
	NearMiss   *NearMiss
	Names      map[string]string // what the user calls each function and variable
	Variables  []string          // of the top level
	Statements []Statement
	Functions  Spans // their bodies
	Finallies  Spans

	Awaits []async.Await // those that a warning may depend on
	Probes []Insertion   // call the runner with an index into Awaits and the operand, or with -1 when the near miss is entered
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
	s := &Survey{
		Hints: tree.Hints(), Interrupts: tree.Interrupts(), Workflow: tree.WorkflowName, NearMiss: tree.NearMiss,
		Variables: tree.Variables(), Finallies: tree.Finallies(position),
	}
	s.IsEngine = tree.FindEngine()
	functions, names := tree.Functions(position)
	s.Names = names
	for _, function := range functions {
		s.Functions = append(s.Functions, function.Span)
	}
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
