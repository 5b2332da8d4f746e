package inngest

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"

	"reentry/sim/internal/replay"
)

// compile returns nil for no expression.
func compile(expression string) (cel.Program, error) {
	if expression == "" {
		return nil, nil
	}
	env, err := environment()
	if err != nil {
		return nil, err
	}
	tree, issues := env.Parse(expression)
	if issues.Err() == nil {
		loosen(tree.NativeRep())
		tree, issues = env.Check(tree)
	}
	if issues.Err() != nil {
		return nil, errors.New(issues.Errors()[0].Message)
	}
	return env.Program(tree)
}

// loosen rewrites standard CEL's calls to those of Inngest's dialect, where a missing field is no error.
func loosen(tree *ast.AST) {
	factory, last := ast.NewExprFactory(), ast.MaxID(tree)
	id := func() int64 { last++; return last }
	call := func(name string, args ...ast.Expr) ast.Expr { return factory.NewCall(id(), name, args...) }
	for _, e := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.CallKind)) { // innermost first
		original := e.AsCall()
		name, args := original.FunctionName(), original.Args()
		if original.IsMemberFunction() && name == "size" {
			args = []ast.Expr{original.Target()}
		}
		switch {
		case looseFunctions[name] != nil:
			e.SetKindCase(call(loosePrefix+name, args...))
		case clockFunctions[name] != nil:
			e.SetKindCase(call(loosePrefix+name, append(args, factory.NewIdent(id(), nowVariable))...))
		case name == operators.Conditional:
			e.SetKindCase(call(name, call(loosePrefix+"truthy", args[0]), args[1], args[2]))
		case original.IsMemberFunction():
			e.SetKindCase(call(loosePrefix+"orFalse", factory.NewMemberCall(id(), name, original.Target(), args...)))
		case name == operators.In, name == operators.LogicalNot:
			e.SetKindCase(call(loosePrefix+"orFalse", call(name, args...)))
		}
	}
}

// evaluate reports whether an expression is true of a trigger, which it calls event, and of a later event, async.
func evaluate(program cel.Program, trigger, later json.RawMessage, now time.Time) (bool, error) {
	variables := map[string]any{nowVariable: now}                                                        // as CEL takes them
	_ = json.Unmarshal(encode(map[string]json.RawMessage{"event": trigger, "async": later}), &variables) // it was just encoded
	result, _, err := program.Eval(variables)
	return err == nil && result.Value() == true, err
}

// compiled is [compile], once for each expression.
func (s *Server) compiled(expression string) (program cel.Program, err error) {
	if program = s.programs[expression]; program == nil {
		program, err = compile(expression)
		s.programs[expression] = program
	}
	return program, err
}

func (f *flow) passes(expression string, signal replay.Signal) (passes bool, whyNot string) {
	program, err := f.compiled(expression)
	if program == nil {
		return err == nil, fmt.Sprint(err)
	}
	if passes, err = evaluate(program, encode(f.event), signal.Value, f.now()); err != nil {
		return false, fmt.Sprintf("%s cannot be evaluated (%v)", expression, err)
	}
	return passes, expression + " is false"
}
