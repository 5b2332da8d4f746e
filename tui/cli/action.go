package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"reentry/sim/lab"
)

// A plan is the actions given on the command line, in their order.
type plan struct {
	actions  []lab.Action
	replaces bool // the scenario's own actions, which otherwise come first
}

func (p *plan) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("send", "deliver the event `NAME=JSON` to the waiting workflow", func(value string) error {
		name, payload, _ := strings.Cut(value, "=")
		return p.add("send " + quoteIfNeeded(name) + " " + payload)
	})
	flags.Func("advance", "move the clock on by `DURATION`, such as 72h or 3d", func(value string) error {
		return p.add("advance " + value)
	})
	flags.Func("do", "do `ACTION`, such as \"crash after charge\"", func(value string) error {
		p.replaces = p.replaces || len(p.actions) == 0
		return p.add(value)
	})
}

func quoteIfNeeded(word string) string {
	if quoted := strconv.Quote(word); word == "" || quoted != `"`+word+`"` || strings.ContainsAny(word, " '`") {
		return quoted
	}
	return word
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

// after returns all that is to be done, given a scenario's own actions.
func (p *plan) after(own []lab.Action) []lab.Action {
	if p.replaces {
		return p.actions
	}
	return append(own, p.actions...)
}
