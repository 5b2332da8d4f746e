package cli

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"reentry/sim/lab"
)

// A plan is the actions given on the command line, in their order.
type plan struct {
	actions  []lab.Action
	replaces bool // whether they replace the scenario's own actions, instead of following them
}

func (p *plan) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("send", "send the event `NAME[=JSON]`; its value is true by default", func(value string) error {
		name, payload, err := parseEvent(value)
		if err != nil {
			return err
		}
		return p.add("send " + lab.Word(name) + " " + string(payload))
	})
	flags.Func("advance", "move the clock forward by `DURATION`, such as 72h or 3d", func(value string) error {
		return p.add("advance " + value)
	})
	flags.Func("pass", "let `DURATION` pass, and wake the workflow each time that it is due", func(value string) error {
		return p.add("pass " + value)
	})
	flags.BoolFunc("cancel", "ask the workflow to stop", func(value string) error {
		if value != "true" {
			return errors.New("it takes no value")
		}
		return p.add("cancel")
	})
	flags.Func("do", "do `ACTION`, such as \"crash after charge\"", func(value string) error {
		p.replaces = p.replaces || len(p.actions) == 0
		return p.add(value)
	})
	flags.Func("and", "do `ACTION` together with the one before, with no run between them", func(value string) error {
		if len(p.actions) == 0 {
			return errors.New("it must come after another action")
		}
		action, err := parseAction(value)
		p.actions[len(p.actions)-1] = p.actions[len(p.actions)-1].And(action)
		return err
	})
}

// parseEvent reads NAME[=JSON].
func parseEvent(written string) (name string, value json.RawMessage, err error) {
	name, payload, hasValue := strings.Cut(written, "=")
	switch {
	case !hasValue:
		payload = "true"
	case strings.TrimSpace(payload) == "": // probably an unset shell variable, which must not be read as true
		return "", nil, errors.New("want a value after =, such as true")
	}
	_, err = lab.ParseAction("send " + lab.Word(name) + " " + payload)
	return name, json.RawMessage(payload), err
}

// addValueFlags lets the user say where a workflow runs, and give it its input and its steps their results.
func (a *app) addValueFlags(cmd *cobra.Command) {
	cmd.Flags().Func("runtime", "run JavaScript in `NAME`: goja, or node, which is the default for Inngest functions", func(name string) error {
		if a.runtime = strings.ToLower(name); a.runtime != lab.Goja && a.runtime != lab.Node {
			return errors.New("want goja or node")
		}
		return nil
	})
	completeFlag(cmd, "runtime", lab.Goja, lab.Node)
	cmd.Flags().StringVar(&a.function, "function", "", "pick the Inngest function with this `ID`")
	cmd.Flags().Func("input", "give the workflow `JSON` as its input", func(value string) error {
		if a.input = json.RawMessage(value); !json.Valid(a.input) {
			return lab.ErrNotJSON
		}
		a.inputs = append(a.inputs, a.input)
		return nil
	})
	a.results = map[string]json.RawMessage{}
	cmd.Flags().Func("result", "use a value as a step's result, and don't call the step: `STEP=JSON`", func(value string) error {
		step, result, err := lab.ParseResult(value)
		a.results[step] = result
		return err
	})
}

func (p *plan) add(written string) error {
	action, err := parseAction(written)
	p.actions = append(p.actions, action)
	return err
}

func parseAction(written string) (lab.Action, error) {
	verb, file, _ := strings.Cut(strings.TrimSpace(written), " ")
	if !strings.EqualFold(verb, "deploy") || file == "" {
		return lab.ParseAction(written)
	}
	program, err := lab.ReadProgram(strings.TrimSpace(file))
	return lab.Deploy(program), err
}

// after combines the plan with a scenario's own actions.
func (p *plan) after(own []lab.Action) []lab.Action {
	if p.replaces {
		return p.actions
	}
	return append(own, p.actions...)
}
