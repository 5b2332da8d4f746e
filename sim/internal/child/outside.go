package child

import (
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"

	"reentry/tracer"
)

// The actions that a sealed job can't perform, as a [tracer.Blocked] event names them.
const (
	Connection = "connection"
	Start      = "program"
	Write      = "write"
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

// Withheld reports an HTTP request that was not sent.
func Withheld(request string) {
	parent.Send(tracer.Event{Kind: tracer.Request, Run: tracer.NoRun, Line: callerLine(), Text: request})
}

// Blocked reports an action outside the process that was prevented.
func Blocked(kind tracer.State, target string) {
	parent.Send(tracer.Event{Kind: tracer.Blocked, Run: tracer.NoRun, Line: callerLine(), State: kind, Text: target})
}

// Refuse is like [Blocked] for a connection or a program, and returns the error that the workflow gets.
func Refuse(kind tracer.State, target string) error {
	if Blocked(kind, target); kind == Start {
		return fmt.Errorf("reentry did not start %s: verify starts no program without --allow-local", target)
	}
	return fmt.Errorf("reentry blocked a connection (%s): verify opens none without --allow-local", target)
}

// doEffect records an effect in the running engine. It is nil if there is none.
var doEffect atomic.Pointer[func(name, key string)]

// Effect records an effect of the calling goroutine, if a workflow is running.
func Effect(name, key string) {
	if do := doEffect.Load(); do != nil {
		(*do)(name, key)
	}
}

// callerLine returns the program's innermost line on the stack. It matches by package, because the file's
// name is not known until its variables are initialized.
func callerLine() int {
	var stack [64]uintptr
	for frames, more := runtime.CallersFrames(stack[:runtime.Callers(2, stack[:])]), true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "main.") && frame.Function != "main.main" {
			return frame.Line
		}
	}
	return 0
}
