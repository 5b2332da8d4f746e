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
		rewriteToDialect(tree.NativeRep())
		tree, issues = env.Check(tree)
	}
	if issues.Err() != nil {
		return nil, errors.New(issues.Errors()[0].Message)
	}
	return env.Program(tree)
}

// rewriteToDialect replaces standard CEL calls with those of Inngest's dialect, where a missing field is not an error.
func rewriteToDialect(tree *ast.AST) {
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
		case dialectFunctions[name] != nil:
			e.SetKindCase(call(dialectPrefix+name, args...))
		case clockFunctions[name] != nil:
			e.SetKindCase(call(dialectPrefix+name, append(args, factory.NewIdent(id(), nowVariable))...))
		case name == operators.Conditional:
			e.SetKindCase(call(name, call(dialectPrefix+"truthy", args[0]), args[1], args[2]))
		case original.IsMemberFunction():
			e.SetKindCase(call(dialectPrefix+"orFalse", factory.NewMemberCall(id(), name, original.Target(), args...)))
		case name == operators.In, name == operators.LogicalNot:
			e.SetKindCase(call(dialectPrefix+"orFalse", call(name, args...)))
		}
	}
}

// evaluate reports whether an expression is true. In it, event is the trigger and async is the later event.
func evaluate(program cel.Program, trigger, later json.RawMessage, now time.Time) (bool, error) {
	variables := map[string]any{nowVariable: now}                                                        // as CEL takes them
	_ = json.Unmarshal(encode(map[string]json.RawMessage{"event": trigger, "async": later}), &variables) // it was just encoded
	result, _, err := program.Eval(variables)
	return err == nil && result.Value() == true, err
}

// compiled is [compile] with a cache.
func (s *Server) compiled(expression string) (program cel.Program, err error) {
	if program = s.programs[expression]; program == nil {
		program, err = compile(expression)
		s.programs[expression] = program
	}
	return program, err
}

func (x *execution) passes(expression string, signal replay.Signal) (passes bool, whyNot string) {
	program, err := x.compiled(expression)
	if program == nil {
		return err == nil, fmt.Sprint(err)
	}
	if passes, err = evaluate(program, encode(x.event), signal.Value, x.now()); err != nil {
		return false, fmt.Sprintf("%s cannot be evaluated (%v)", expression, err)
	}
	return passes, expression + " is false"
}
