package inngest

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"cel.dev/cel-go/cel"

	"reentry/sim/internal/replay"
)

// environment is made at the first expression, so that nothing else pays for it.
var environment = sync.OnceValues(func() (*cel.Env, error) { return cel.NewEnv() })

// compile returns nil for no expression.
func compile(expression string) (cel.Program, error) {
	if expression == "" {
		return nil, nil
	}
	env, err := environment()
	if err != nil {
		return nil, err
	}
	parsed, issues := env.Parse(expression)
	if issues.Err() != nil {
		return nil, errors.New(issues.Errors()[0].Message)
	}
	return env.Program(parsed)
}

// passes tries an expression, in which event is the trigger and async the signal.
func (f *flow) passes(expression string, signal replay.Signal) (passes bool, whyNot string) {
	program, err := compile(expression)
	if program == nil {
		return err == nil, fmt.Sprint(err)
	}
	var variables map[string]any                                                                                        // as CEL takes them
	_ = json.Unmarshal(encode(map[string]json.RawMessage{"event": encode(f.event), "async": signal.Value}), &variables) // it was just encoded
	result, _, err := program.Eval(variables)
	if err != nil {
		return false, fmt.Sprintf("%s cannot be worked out (%v)", expression, err)
	}
	return result.Value() == true, expression + " is false"
}
