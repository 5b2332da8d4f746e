package plain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"reentry/lessons"
	"reentry/tui/internal/view/timeline"
)

// A command is one thing that can be typed, as its name or its first letter.
type command struct {
	name, argument, does string
	do                   func(argument string)
}

// A menu is what can be typed at a prompt. The help is generated from it.
type menu struct {
	prompt   string
	enter    command
	other    func(typed string) bool // takes a number or a name, if it can; may be nil
	options  int                     // of an open question, whose letters answer it
	commands []command
}

// choose prompts once, and does what is typed.
func (c *console) choose(ctx context.Context, m menu) error {
	line, err := c.ask(ctx, m.prompt)
	if err != nil {
		return err
	}
	word, argument, _ := strings.Cut(line, " ")
	word = strings.ToLower(word)
	named := slices.IndexFunc(m.commands, func(c command) bool { return word == c.name || word == c.name[:1] })
	switch {
	case line == "":
		m.enter.do("")
	case m.other != nil && m.other(line):
	case named >= 0:
		m.commands[named].do(strings.TrimSpace(argument))
	case word == "q" || word == "quit":
		return errQuit
	case word == "?" || word == "help":
		c.help(m)
	default:
		c.sayf("\"%s\" is not a choice here. Type ? for help.", timeline.Excerpt(line, 40))
	}
	return ctx.Err()
}

func (c *console) help(m menu) {
	lines := []string{"Enter: " + m.enter.does + "."}
	for _, command := range append(m.commands, command{name: "quit", does: "quit"}) {
		typed := strings.TrimSpace(command.name + " " + command.argument)
		if _, answers := lessons.OptionNamed(command.name[:1], m.options); !answers {
			typed = command.name[:1] + " or " + typed
		}
		lines = append(lines, fmt.Sprintf("%s: %s.", typed, command.does))
	}
	c.paragraph(lines...)
}
