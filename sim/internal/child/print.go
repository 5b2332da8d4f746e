package child

import (
	"io"
	"os"

	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// The files that lead to the host, whatever the workflow puts in their place.
var stdout, stderr io.Writer = os.Stdout, os.Stderr

// A Printer sends what is meant for standard output or error as a message, which
// can say who printed it. Anything else it hands on.
type Printer struct{ To io.Writer }

// Write implements [io.Writer].
func (p Printer) Write(text []byte) (int, error) {
	const longest = 1 << 20 // the host holds a whole message before it counts it against a limit
	isOutput := host != nil && host.file != "" && (p.To == stdout || p.To == stderr)
	if !isOutput || len(text) > longest || host.prints.Add(1) > wire.Flood {
		return p.To.Write(text)
	}
	self := tracer.Self()
	host.send(tracer.Event{Kind: wire.Output, Goroutine: self.ID, Line: self.Line(host.file), Text: string(text)})
	return len(text), nil
}

// WriteString is as [os.File.WriteString].
func (p Printer) WriteString(text string) (int, error) { return p.Write([]byte(text)) }
