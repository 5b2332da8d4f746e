package plain

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"reentry/lessons"
	"reentry/tracer/textfile"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// A Console is where the learner reads and types.
type Console struct {
	In    io.Reader
	Out   io.Writer
	Width int  // at which to wrap prose; 0 leaves each paragraph on one line
	Echo  bool // print what is typed, because the input is not a terminal
	ASCII bool

	typed *bufio.Scanner
	err   error // what has ended the session; nothing is written after it
}

// errQuit ends the course, when the learner quits or the input ends.
var errQuit = errors.New("quit")

func (c *Console) write(s string) {
	if c.ASCII {
		s = theme.ASCII(s)
	}
	if c.err == nil {
		_, c.err = io.WriteString(c.Out, s)
	}
}

// lines writes lines that are already escaped.
func (c *Console) lines(lines ...string) {
	for _, line := range lines {
		if c.Width > 0 && text.Width(line) > c.Width {
			line = strings.Join(text.Wrap(line, c.Width), "\n")
		}
		c.write(strings.TrimRight(line, " ") + "\n")
	}
}

// paragraph writes escaped lines after a blank one, unless there are none.
func (c *Console) paragraph(lines ...string) {
	if len(lines) > 0 {
		c.write("\n")
		c.lines(lines...)
	}
}

// say escapes some text and writes it as a paragraph, unless it is empty.
func (c *Console) say(s string) {
	if s != "" {
		c.paragraph(text.SafeLines(s)...)
	}
}

func (c *Console) sayf(format string, args ...any) { c.say(fmt.Sprintf(format, args...)) }

func (c *Console) prose(source string) { c.paragraph(markdown.Plain(source, c.Width)...) }

func (c *Console) code(file, source string) {
	lines := text.SafeLines(strings.TrimRight(source, "\r\n"))
	c.sayf("The code, %s, has %d lines.", file, len(lines))
	for i, line := range lines {
		if strings.TrimSpace(line) != "" {
			c.write(fmt.Sprintf("%3d %s\n", i+1, line))
		}
	}
	c.lines("End of the code.")
}

// ask returns the next line that is typed, unless the session ends.
func (c *Console) ask(ctx context.Context, prompt string) string {
	if c.write("\n" + prompt + " > "); c.err != nil {
		return ""
	}
	scanned := make(chan error, 1)
	go func() { scanned <- c.scan() }() // a read cannot be interrupted, only left behind
	var err error
	select {
	case <-ctx.Done():
		err = ctx.Err()
	case err = <-scanned:
	}
	if err != nil {
		c.write("\n")
		c.end(err)
		return ""
	}
	line := strings.TrimSpace(textfile.TrimMark(c.typed.Text()))
	if c.Echo {
		c.write(text.Safe(line) + "\n")
	}
	return line
}

func (c *Console) scan() error {
	switch {
	case c.typed.Scan():
		return nil
	case errors.Is(c.typed.Err(), bufio.ErrTooLong):
		return fmt.Errorf("a line of input is longer than %d KB", bufio.MaxScanTokenSize>>10)
	}
	return cmp.Or(c.typed.Err(), errQuit)
}

func (c *Console) end(why error) { c.err = cmp.Or(c.err, why) }

// path writes a file's path unwrapped, so that it can be copied.
func (c *Console) path(path string) { c.write(text.Safe(path) + "\n") }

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
func (c *Console) choose(ctx context.Context, m menu) {
	line := c.ask(ctx, m.prompt)
	word, argument, _ := strings.Cut(line, " ")
	word = strings.ToLower(word)
	named := slices.IndexFunc(m.commands, func(c command) bool { return word == c.name || word == c.name[:1] })
	switch {
	case c.err != nil:
	case line == "":
		m.enter.do("")
	case m.other != nil && m.other(line):
	case named >= 0:
		m.commands[named].do(strings.TrimSpace(argument))
	case word == "q" || word == "quit":
		c.end(errQuit)
	case word == "?" || word == "help":
		c.help(m)
	default:
		c.sayf("\"%s\" is not a choice here. Type ? for help.", timeline.Excerpt(line, 40))
	}
	c.end(ctx.Err())
}

func (c *Console) help(m menu) {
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

const switchesLines = "switch to the run with lines and variables, or back"

// A place is an event of a run, which the learner can step from and look into.
type place struct {
	run   *timeline.Timeline // nil until there is one
	event int
}

// inside returns the commands that step from a place and describe it.
func (c *Console) inside(at *place) []command {
	describe := func(name pane.Name) func(string) {
		return func(string) {
			if c.hasRun(at.run) {
				c.paragraph(pane.New(at.run).Describe(name, at.event)...)
			}
		}
	}
	return []command{
		{"next", "COUNT", "go forward one event, or that many", func(count string) { c.step(at, count, 1) }},
		{"undo", "COUNT", "go back one event, or that many", func(count string) { c.step(at, count, -1) }},
		{"frames", "", "read the stack at this event", describe(pane.Stack)},
		{"engine", "", "read the lines of the engine that made this event", describe(pane.Engine)},
	}
}

func (c *Console) hasRun(t *timeline.Timeline) bool {
	if t == nil {
		c.say("Nothing has been run.")
	}
	return t != nil
}

func (c *Console) step(at *place, typed string, by int) {
	count, err := strconv.Atoi(typed)
	if typed == "" {
		count = 1
	} else if err != nil || count < 1 {
		c.say("Type the command alone, or with a number of events.")
		return
	}
	if c.hasRun(at.run) {
		at.event = at.run.At(max(at.event+by*min(count, at.run.Len()), 0)).Index
		c.readEvent(*at)
	}
}

func (c *Console) readEvent(at place) {
	c.paragraph(eventOf(at.run, at.event))
	panes := pane.New(at.run)
	c.lines(panes.Describe(pane.Code, at.event)...)
	if at.run.HasLines() {
		c.lines(panes.Describe(pane.Vars, at.event)...)
	}
}

func eventOf(t *timeline.Timeline, event int) string {
	return fmt.Sprintf("Event %s of %s: %s", timeline.Number(event+1), timeline.Number(t.Len()), t.At(event).Sentence())
}

// switchTo moves a place to the run with lines, or back to the one without.
func (c *Console) switchTo(at *place, run *timeline.Timeline) {
	event := 0
	if at.run != nil {
		event = max(run.Counterpart(at.run.At(at.event)), 0)
	}
	if *at = (place{run, event}); run.HasLines() {
		c.sayf("%s Type n and u to step through it, and v to go back.", pane.SeparateExecution)
	}
	c.readEvent(*at)
}
