package child

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"reentry/sim/internal/observe/census"
	"reentry/sim/internal/replay"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// Offline reports whether requests to other machines are withheld.
func Offline() bool {
	job := Job()
	return job != nil && job.Simulation != nil && job.Simulation.Offline
}

// Scratch returns the only folder that a sealed job may write to, or "" if the job is not sealed.
func Scratch() string {
	if !Offline() {
		return ""
	}
	return Job().Simulation.Scratch
}

// Report sends the parent an event of the calling goroutine.
func Report(e tracer.Event) { parent.report(e) }

// Blocked reports an action outside the process that was prevented.
func Blocked(kind tracer.State, target string) {
	parent.Send(tracer.Event{Kind: tracer.Blocked, Run: tracer.NoRun, Line: callerLine(), State: kind, Text: target})
}

// Refuse is like [Blocked] for a connection or a program, and returns the error that the workflow gets.
func Refuse(kind tracer.State, target string) error {
	if Blocked(kind, target); kind == tracer.StateProgram {
		return fmt.Errorf("reentry did not start %s: verify starts no program without --allow-local", target)
	}
	return fmt.Errorf("reentry blocked a connection (%s): verify opens none without --allow-local", target)
}

type withEngine = func(act func(*replay.Engine, *replay.Call))

var running atomic.Pointer[withEngine]

// WithEngine calls act with the calling goroutine's place. Until a workflow runs, the engine records nothing.
func WithEngine(act func(*replay.Engine, *replay.Call)) {
	if with := running.Load(); with != nil {
		(*with)(act)
	} else {
		act(replay.New(replay.Config{}), &replay.Call{Run: tracer.NoRun, Line: callerLine()})
	}
}

// callerLine returns the program's innermost line on the stack. It matches by package, because the file's
// name is not known until its variables are initialized.
func callerLine() int {
	calls, _ := census.Stack(64)
	for frame := range calls {
		if strings.HasPrefix(frame.Function, "main.") && frame.Function != "main.main" {
			return frame.Line
		}
	}
	return 0
}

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
	calls, whole := census.Stack(64)
	for call := range calls {
		if call.File == parent.file {
			printed.Line = call.Line
			break
		}
	}
	// A goroutine's ID costs a dump of its whole stack: too much in a flood, or deep in a recursion.
	if whole && parent.prints.Add(1) <= wire.Flood {
		self := tracer.Self()
		printed.Goroutine, printed.Line = self.ID, cmp.Or(printed.Line, self.Line(parent.file)) // or where it was started
	}
	parent.report(printed)
	return len(text), nil
}

// WriteString is like [os.File.WriteString].
func (p Printer) WriteString(text string) (int, error) { return p.Write([]byte(text)) }
