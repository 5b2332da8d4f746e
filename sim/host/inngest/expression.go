package inngest

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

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

func (x *execution) passes(expression string, signal replay.Signal) (passes bool, whyNot string) {
	program, err := compile(expression)
	if program == nil {
		return err == nil, fmt.Sprint(err)
	}
	if passes, err = evaluate(program, encode(x.event), signal.Value, x.now()); err != nil {
		return false, fmt.Sprintf("%s cannot be evaluated (%v)", expression, err)
	}
	return passes, expression + " is false"
}

// No expression can spell these names.
const dialectPrefix, nowVariable = "@", "@now"

type function struct {
	arity int
	call  func(args ...ref.Val) ref.Val
}

// dialectFunctions are what Inngest's dialect of CEL changes or adds. A missing field reaches them as an error value.
var dialectFunctions = map[string]*function{
	operators.Equals:        binary(func(a, b ref.Val) ref.Val { return orNull(a).Equal(orNull(b)) }),
	operators.NotEquals:     binary(func(a, b ref.Val) ref.Val { return types.Bool(orNull(a).Equal(orNull(b)) != types.True) }),
	operators.Less:          ordering(-1),
	operators.LessEquals:    ordering(-1, 0),
	operators.Greater:       ordering(1),
	operators.GreaterEquals: ordering(1, 0),
	operators.Add:           binary(add),
	operators.LogicalAnd:    binary(func(a, b ref.Val) ref.Val { return pick(truthy(a), b, a) }),
	operators.LogicalOr:     binary(func(a, b ref.Val) ref.Val { return pick(truthy(a), a, b) }),

	"size":      unary(size),
	"truthy":    unary(func(v ref.Val) ref.Val { return types.Bool(truthy(v)) }),
	"orFalse":   unary(func(v ref.Val) ref.Val { return pick(types.IsError(v), types.False, v) }),
	"lowercase": stringFunction(func(text string) any { return strings.ToLower(text) }),
	"uppercase": stringFunction(func(text string) any { return strings.ToUpper(text) }),
	"b64decode": stringFunction(func(text string) any {
		decoded, _ := base64.StdEncoding.DecodeString(text) // the server too keeps what it could read
		return string(decoded)
	}),
	"json_parse": stringFunction(func(text string) any {
		object := map[string]any{}
		_ = json.Unmarshal([]byte(text), &object) // anything else has no fields
		return object
	}),
	"date": stringFunction(func(text string) any {
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateOnly, time.RFC1123} {
			if date, err := time.Parse(layout, text); err == nil {
				return date
			}
		}
		return types.NewErr("%q is not a date", text)
	}),
}

// clockFunctions are given the time as their last argument.
var clockFunctions = map[string]*function{
	"now":       unary(func(now ref.Val) ref.Val { return now }),
	"now_plus":  shift(1),
	"now_minus": shift(-1),
}

// environment is built on first use, so that functions without expressions don't pay for it.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	object := cel.MapType(cel.StringType, cel.DynType)
	options := []cel.EnvOption{cel.Variable("event", object), cel.Variable("async", object), cel.Variable(nowVariable, cel.TimestampType)}
	for _, functions := range []map[string]*function{dialectFunctions, clockFunctions} {
		for name, fn := range functions {
			options = append(options, cel.Function(dialectPrefix+name, cel.Overload(dialectPrefix+name,
				slices.Repeat([]*cel.Type{cel.DynType}, fn.arity), cel.DynType, cel.OverloadIsNonStrict(), cel.FunctionBinding(fn.call))))
		}
	}
	return cel.NewEnv(options...)
})

func unary(call func(ref.Val) ref.Val) *function {
	return &function{1, func(args ...ref.Val) ref.Val { return call(args[0]) }}
}

func binary(call func(a, b ref.Val) ref.Val) *function {
	return &function{2, func(args ...ref.Val) ref.Val { return call(args[0], args[1]) }}
}

func stringFunction(call func(string) any) *function {
	return unary(func(v ref.Val) ref.Val {
		text, _ := v.Value().(string)
		return pick(types.IsError(v), types.False, types.DefaultTypeAdapter.NativeToValue(call(text)))
	})
}

func shift(sign time.Duration) *function {
	return binary(func(length, now ref.Val) ref.Val {
		start := now.Value().(time.Time)
		return types.Timestamp{Time: start.Add(sign * endOf(fmt.Sprint(length.Value()), start).Sub(start))}
	})
}

// ordering is true if a comparison gives one of the signs. A missing field is
// less than anything, and null is the zero of the other side's type.
func ordering(signs ...types.Int) *function {
	return binary(func(a, b ref.Val) ref.Val {
		var sign ref.Val = types.IntNegOne
		if left, ordered := orZero(a, b).(traits.Comparer); !types.IsError(a) && types.IsError(b) {
			sign = types.IntOne
		} else if ordered {
			sign = left.Compare(orZero(b, a))
		} else if !types.IsError(a) {
			sign = types.NoSuchOverloadErr()
		}
		if sign, compared := sign.(types.Int); compared {
			return types.Bool(slices.Contains(signs, sign))
		}
		return sign
	})
}

// add joins values of different types as text. A number in an event is a double, and 1 is an int, so 1.0 + 1 is "11".
func add(a, b ref.Val) ref.Val {
	if types.IsError(a) || types.IsError(b) {
		return pick(types.IsError(a), b, a)
	}
	if left, adds := a.(traits.Adder); adds {
		if sum := left.Add(b); !types.IsError(sum) {
			return sum
		}
	}
	return types.String(fmt.Sprintf("%v%v", a.Value(), b.Value()))
}

func size(v ref.Val) ref.Val {
	if sized, has := v.(traits.Sizer); has {
		return sized.Size()
	}
	return types.IntZero
}

func truthy(v ref.Val) bool {
	return !slices.ContainsFunc([]ref.Val{types.NullValue, types.False, types.String(""), types.IntZero}, func(falsy ref.Val) bool {
		return falsy.Equal(orNull(v)) == types.True
	})
}

func orNull(v ref.Val) ref.Val { return pick(types.IsError(v), types.NullValue, v) }

func orZero(v, other ref.Val) ref.Val {
	return pick(v != types.NullValue, v, pick(other.Type() == types.StringType, types.String(""), types.IntZero))
}

func pick(first bool, a, b ref.Val) ref.Val {
	if first {
		return a
	}
	return b
}
