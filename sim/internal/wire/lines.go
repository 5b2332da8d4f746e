package wire

import (
	"fmt"

	"reentry/tracer"
)

// TooLongForLines is the warning that [MostLined] has been reached.
func TooLongForLines() tracer.Event {
	return linesLeftOut(fmt.Sprintf("after the first %d events", MostLined))
}

// TooDeepForLines is the warning that a stack has more calls than are read.
func TooDeepForLines(calls int) tracer.Event {
	return linesLeftOut(fmt.Sprintf("on a stack of about %d calls or more", calls))
}

func linesLeftOut(where string) tracer.Event {
	return tracer.Event{
		Kind: tracer.Warning, Run: tracer.NoRun, Code: tracer.CodeLines,
		Text: "Lines are not recorded " + where + ". The program runs on; give it less to do to see them all.",
	}
}
