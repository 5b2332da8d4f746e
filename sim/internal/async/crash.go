package async

import (
	"fmt"

	"reentry/tracer"
)

// A Place is a position in the user's own files.
type Place struct {
	File   string // empty for the entry file
	Line   int    // 0 if it is unknown
	Frames []tracer.Frame
}

// String returns text such as "line 3", or "line 3 of mail.ts".
func (at Place) String() string {
	if at.File == "" {
		return fmt.Sprint("line ", at.Line)
	}
	return fmt.Sprintf("line %d of %s", at.Line, at.File)
}

// A Crash ends a workflow or a script immediately. No catch or finally sees it.
type Crash struct {
	Code        tracer.Code
	Text, Stack string
	At          Place
	Clean       bool // a script exited with status 0
	Stopped     bool // it was asked to stop
}

func (c *Crash) Error() string {
	if c.At.Line == 0 || c.Stopped {
		return c.Text
	}
	return fmt.Sprintf("%s: %s", c.At, c.Text)
}

// Report records the end of the program, and returns its outcome.
func (c *Crash) Report(run int, emit func(Place, tracer.Event)) (tracer.Outcome, error) {
	switch {
	case c.Clean:
		emit(c.At, tracer.Event{Kind: tracer.Return, Run: run})
		return tracer.Completed, nil
	case c.Stopped:
		emit(c.At, tracer.Event{Kind: tracer.Stop, Run: run, Text: c.Text})
		return tracer.Stopped, c
	}
	emit(c.At, tracer.Event{Kind: tracer.Crash, Run: run, Code: c.Code, Text: c.Text, Stack: c.Stack})
	return tracer.Crashed, c
}

// Deadlock is the crash of a program that waits when nothing can wake it. It is
// placed at the first of the awaits' lines, if there are any.
func Deadlock(who string, at Place, awaits []int) Crash {
	c := Crash{Code: tracer.CodeDeadlock, At: at, Text: fmt.Sprintf("%s can never continue: it waits for a promise that nothing will settle", who)}
	if len(awaits) > 0 {
		c.At = Place{Line: awaits[0]}
	}
	if len(awaits) > 1 {
		c.Text = fmt.Sprintf("%s (other awaits hang at lines %v)", c.Text, awaits[1:])
	}
	return c
}

// Exit is the end of a program that exits by itself. Only a script may do so.
func Exit(status int, at Place, isScript bool) Crash {
	return Crash{Code: tracer.CodeExit, At: at, Text: fmt.Sprint("the program exited with status ", status), Clean: status == 0 && isScript}
}

// Stop is the end of a program that was asked to stop. Timer names what it was waiting
// for, and is empty if it was running.
func Stop(at Place, timer string) Crash {
	c := Crash{Stopped: true, At: at}
	switch {
	case at.Line == 0:
	case timer == "":
		c.Text = fmt.Sprintf("it was running %s", at)
	default:
		c.Text = fmt.Sprintf("it was waiting for %s from %s", timer, at)
	}
	return c
}
