package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func manCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "man",
		Short:  "Print the manual page, in roff",
		Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var page manPage
			page.write(cmd.Root())
			_, err := fmt.Print(page.String())
			return err
		},
	}
}

// A manPage is made from the commands' own help, so the two cannot differ.
type manPage struct{ strings.Builder }

var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "\n.", "\n\\&.", "\n\n", "\n.PP\n")

// add writes roff, with each text escaped in the place of a %s.
func (m *manPage) add(roff string, texts ...string) {
	for _, text := range texts {
		var before string
		before, roff, _ = strings.Cut(roff, "%s")
		m.WriteString(before + roffEscapes.Replace(text))
	}
	m.WriteString(roff + "\n")
}

func (m *manPage) write(root *cobra.Command) {
	m.add(`.TH REENTRY 1 "" "reentry %s"`, root.Version)
	m.add(".SH NAME\nreentry \\- %s", root.Short)
	m.add(".SH SYNOPSIS\n.B %s\n.br\n.B reentry COMMAND", root.Use)
	m.add(".SH DESCRIPTION")
	root.InitDefaultVersionFlag()
	m.describe(root)
	m.add(".SH COMMANDS")
	m.commands(root)
	m.add(".SH ENVIRONMENT")
	m.term("REENTRY_HOME", "Where progress and your files are kept. By default, reentry in your configuration folder.")
	m.term("REENTRY_MOTION", "If 0, nothing is animated.")
	m.term("NO_COLOR", "If set, no color is used.")
	m.term("VISUAL, EDITOR", "The editor that the playground opens.")
	m.add(".SH EXIT STATUS\n0 on success, 1 on failure, 2 for a mistake in the command line.")
}

func (m *manPage) commands(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if !cmd.IsAvailableCommand() {
			continue
		}
		m.add(`.SS "%s %s"`, parent.CommandPath(), cmd.Use)
		m.describe(cmd)
		if cmd.Name() != "completion" { // each shell's own help says the rest
			m.commands(cmd)
		}
	}
}

func (m *manPage) describe(cmd *cobra.Command) {
	if cmd.Long == "" {
		m.add("%s.", cmd.Short)
	} else {
		m.add("%s", strings.TrimSpace(cmd.Long))
	}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if value != "" && f.DefValue != "" && f.DefValue != "[]" {
			usage += " (default " + f.DefValue + ")"
		}
		m.term(name, usage)
	})
	if cmd.Example != "" {
		m.add(".PP\n.nf\n%s\n.fi", cmd.Example)
	}
}

func (m *manPage) term(name, meaning string) { m.add(".TP\n.B %s\n%s", name, meaning) }
