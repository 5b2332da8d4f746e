package wire

import (
	"fmt"

	"reentry/tracer"
)

// TooLongForLines is the warning that [MostLined] has been reached.
func TooLongForLines() tracer.Event {
	return linesLeftOut("Lines are not recorded after the first %d events. The program runs on; give it less to do to see them all.", MostLined)
}

// TooDeepForLines is the warning that a stack has more calls than are read.
func TooDeepForLines(calls int) tracer.Event {
	return linesLeftOut("Lines are not recorded on a stack of about %d calls or more. The program runs on; give it less to do to see them all.", calls)
}

func linesLeftOut(format string, limit int) tracer.Event {
	return tracer.Event{Kind: tracer.Warning, Run: tracer.NoRun, Code: tracer.CodeLines, Text: fmt.Sprintf(format, limit)}
}
