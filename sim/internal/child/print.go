package child

import (
	"cmp"
	"io"
	"os"
	"runtime"

	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// The files that lead to the parent, even if the workflow replaces os.Stdout or os.Stderr.
var stdout, stderr io.Writer = os.Stdout, os.Stderr

// A Printer sends writes to standard output or error as messages, which say who printed them. It passes
// other writes through.
type Printer struct{ To io.Writer }

// Write implements [io.Writer].
func (p Printer) Write(text []byte) (int, error) {
	const longest = 1 << 20 // the parent holds a whole message before it counts it against a limit
	isOutput := parent != nil && parent.file != "" && (p.To == stdout || p.To == stderr)
	if !isOutput || len(text) > longest {
		return p.To.Write(text)
	}
	printed := tracer.Event{Kind: wire.Output, Text: string(text)}
	var stack [64]uintptr
	depth := runtime.Callers(2, stack[:])
	for frames, more := runtime.CallersFrames(stack[:depth]), true; more && printed.Line == 0; {
		var frame runtime.Frame
		if frame, more = frames.Next(); frame.File == parent.file {
			printed.Line = frame.Line
		}
	}
	// A goroutine's ID costs a dump of its whole stack: too much in a flood, or deep in a recursion.
	if depth < len(stack) && parent.prints.Add(1) <= wire.Flood {
		self := tracer.Self()
		printed.Goroutine, printed.Line = self.ID, cmp.Or(printed.Line, self.Line(parent.file)) // or where it was started
	}
	parent.report(printed)
	return len(text), nil
}

// WriteString is like [os.File.WriteString].
func (p Printer) WriteString(text string) (int, error) { return p.Write([]byte(text)) }
