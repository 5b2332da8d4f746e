package plain

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"reentry/tracer/textfile"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// A Console is where the learner reads and types.
type Console struct {
	In    io.Reader
	Out   io.Writer
	Width int  // at which to wrap prose; 0 leaves each paragraph on one line
	Echo  bool // print what is typed, because the input is not a terminal
	ASCII bool
}

// A console is a Console in use. It keeps the first error in writing, for the
// next prompt to return.
type console struct {
	Console
	typed *bufio.Scanner
	err   error
}

// errQuit ends the course, when the learner quits or the input ends.
var errQuit = errors.New("quit")

func (c *console) write(s string) {
	if c.ASCII {
		s = theme.ASCII(s)
	}
	if c.err == nil {
		_, c.err = io.WriteString(c.Out, s)
	}
}

// lines writes lines that are already escaped.
func (c *console) lines(lines ...string) {
	for _, line := range lines {
		if c.Width > 0 && text.Width(line) > c.Width {
			line = strings.Join(text.Wrap(line, c.Width), "\n")
		}
		c.write(strings.TrimRight(line, " ") + "\n")
	}
}

// paragraph writes escaped lines after a blank one, unless there are none.
func (c *console) paragraph(lines ...string) {
	if len(lines) > 0 {
		c.write("\n")
		c.lines(lines...)
	}
}

// say escapes some text and writes it as a paragraph, unless it is empty.
func (c *console) say(s string) {
	if s != "" {
		c.paragraph(text.SafeLines(s)...)
	}
}

func (c *console) sayf(format string, args ...any) { c.say(fmt.Sprintf(format, args...)) }

func (c *console) prose(source string) { c.paragraph(markdown.Plain(source, c.Width)...) }

func (c *console) code(file, source string) {
	lines := text.SafeLines(strings.TrimRight(source, "\r\n"))
	c.sayf("The code, %s, has %d lines.", file, len(lines))
	for i, line := range lines {
		if strings.TrimSpace(line) != "" {
			c.write(fmt.Sprintf("%3d %s\n", i+1, line))
		}
	}
	c.lines("End of the code.")
}

// ask returns the next line that is typed.
func (c *console) ask(ctx context.Context, prompt string) (string, error) {
	if c.write("\n" + prompt + " > "); c.err != nil {
		return "", c.err
	}
	scanned := make(chan bool, 1)
	go func() { scanned <- c.typed.Scan() }() // a read cannot be interrupted, only left behind
	select {
	case <-ctx.Done():
		c.write("\n")
		return "", ctx.Err()
	case more := <-scanned:
		if !more {
			c.write("\n")
			return "", c.ended()
		}
	}
	line := strings.TrimSpace(textfile.TrimMark(c.typed.Text()))
	if c.Echo {
		c.write(text.Safe(line) + "\n")
	}
	return line, nil
}

func (c *console) ended() error {
	switch err := c.typed.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("a line of input is longer than %d KB", bufio.MaxScanTokenSize>>10)
	case err != nil:
		return err
	}
	return errQuit
}

// path writes a file's path unwrapped, so that it can be copied.
func (c *console) path(path string) { c.write(text.Safe(path) + "\n") }
