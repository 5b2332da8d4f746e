package js

import (
	"regexp"
	"slices"
	"strings"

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

	functions, finallies []span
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

func anyHas(spans []span, line, column int) bool {
	return slices.ContainsFunc(spans, func(s span) bool { return s.has(file.Position{Line: line, Column: column}) })
}

var (
	importStatement  = regexp.MustCompile(`(?m)^(?:import |export \* )[^;]*";$`)
	importExpression = strings.NewReplacer("import(", "impor_(", "import.meta", "impor_.meta")
)

// SurveyBundle reads what esbuild made of the file whose text is source. Its error
// is a [*SyntaxError], which may only mean that goja lacks some syntax.
func SurveyBundle(code string, sourceMap []byte, source string) (*Survey, error) {
	tree, err := parseBundle(code, sourceMap, source)
	if err != nil {
		return nil, err
	}
	s := &Survey{Interrupts: tree.interrupts(), Workflow: tree.workflowName, RacesByHand: tree.hints().racesByHand}
	if tree.workflow != nil {
		s.WorkflowLine = tree.line(tree.workflow.Idx0())
	}
	s.IsEngine = tree.findEngine()
	s.read(tree)
	return s, nil
}

func parseBundle(code string, sourceMap []byte, source string) (*syntaxTree, *SyntaxError) {
	b := &bundle{exports: map[string]string{}}
	b.takeCode(importExpression.Replace(importStatement.ReplaceAllStringFunc(code, func(statement string) string {
		return strings.Repeat("\n", strings.Count(statement, "\n"))
	})))
	if err := b.takeMap(sourceMap, source); err != nil {
		return nil, &SyntaxError{Text: err.Error()}
	}
	return parseScript(bundleName, syntaxTree{source: b.code, entry: b.entry, bundle: b})
}

func (s *Survey) read(tree *syntaxTree) {
	unmapped := file.NewFile("", tree.File.Source(), tree.File.Base())
	position := func(at file.Idx) file.Position { return unmapped.Position(int(at) - unmapped.Base()) }
	var named program
	named.nameFunctions(tree)
	s.Names = named.written
	for _, d := range tree.declarations() {
		s.Variables = append(s.Variables, d.name.Name.String())
	}
	walk(blockAt(0, *tree.topLevel()...), func(node, _ ast.Node) {
		if try, ok := node.(*ast.TryStatement); ok && try.Finally != nil {
			s.finallies = append(s.finallies, span{position(try.Finally.LeftBrace), position(try.Finally.RightBrace)})
		} else if call, _ := node.(*ast.CallExpression); methodCalled(node) == "finally" {
			s.finallies = append(s.finallies, span{position(call.LeftParenthesis), position(call.RightParenthesis)})
		} else if isFunction(node) {
			parts := children(node)
			s.functions = append(s.functions, span{position(parts[len(parts)-1].Idx0()), position(node.Idx1())})
		}
	})
	statementFinder{tree, func(at file.Idx, inScope []variable) ast.Expression {
		statement := Statement{Line: position(at).Line, Column: position(at).Column, Variables: []string{}}
		for _, v := range inScope {
			if tree.position(v.id.Idx).Filename == tree.position(at).Filename {
				statement.Variables, s.Names[v.id.Name.String()] = append(statement.Variables, v.id.Name.String()), v.written
			}
		}
		s.Statements = append(s.Statements, statement)
		return nil
	}}.file()
}

// StepAPI returns the JavaScript that gives the step API's arguments and results
// their meaning, as the body of a function of host.
func StepAPI() string {
	var body []byte
	for _, name := range []string{"steps", "workflow"} {
		text, err := nodeFiles.ReadFile("node/" + name + ".js")
		check(err)
		body = append(body, text...)
	}
	return string(body)
}
