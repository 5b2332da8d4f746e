package timeline

import (
	"fmt"
	"slices"
	"strings"

	"reentry/tracer"
)

// A fileVersion is the text that an imported file has from some event on.
type fileVersion struct {
	since
	text string
}

// Source returns the current program, which a deploy replaces.
func (s State) Source() (file, source string) {
	if at, deployed := s.t.byKind[tracer.Deploy].last(s.Index); deployed {
		deploy := s.t.trace.At(at)
		return deploy.Text, deploy.Value
	}
	return s.t.trace.Header.File, s.t.trace.Header.Source
}

// Code is a run's current position, in the program or in a file that it imports.
type Code struct {
	File, Source string
	Imported     string // File again if it is not the program, as [tracer.Event] names it
	Line         int    // 0 at the top of a run
}

// Code returns the place of the latest event that had one, since the last entry or deploy.
func (s State) Code() Code {
	located := s.Event
	if located.Kind == tracer.Enter {
		located = tracer.Event{}
	} else if located.Line <= 0 {
		first, _ := s.t.lineless.last(s.Index)
		if deploy, _ := s.t.byKind[tracer.Deploy].last(s.Index); first > max(deploy, 0) {
			located = s.t.trace.At(first - 1)
		}
	}
	code := Code{File: located.File, Imported: located.File, Line: located.Line}
	if code.File == "" {
		code.File, code.Source = s.Source()
	} else {
		code.Source = latest(s.t.imports[code.File], s.Index).text
	}
	return code
}

// Owns reports whether a frame is in the user's own files.
func (t *Timeline) Owns(f tracer.Frame) bool { return f.File == "" || t.JavaScript() && !Unwinds(f) }

// LineIn returns safe text such as "line 3" or, in an imported file, "line 3 of mail.ts".
func LineIn(file string, line int) string {
	if file == "" {
		return fmt.Sprint("line ", line)
	}
	return fmt.Sprintf("line %d of %s", line, Excerpt(strings.TrimPrefix(file, "./"), valueWidth))
}

// A Stack is the frames that were read at an event.
type Stack struct {
	Occurrence

	// Unwinding is the defer or recover in progress, if it has a Kind.
	// Reached is then the index in the frames of the call that it belongs to, or -1.
	Unwinding Occurrence
	Reached   int
}

// Name returns whose stack it is, as [Goroutine.Name] does.
func (s Stack) Name() string { return Goroutine{ID: s.Goroutine, Run: max(s.Run, 0)}.Name() }

// Unwinds reports whether a frame is the runtime's own panic or Goexit.
func Unwinds(f tracer.Frame) bool { return f.File == "runtime" }

// Stack returns the stack of whatever made the event. It has no frames if none were read.
func (s State) Stack() Stack {
	found := Stack{Occurrence: Occurrence{s.Index, s.Event}, Reached: -1}
	deferred, _ := s.t.byKind[tracer.Defer].last(s.Index)
	recovered, _ := s.t.byKind[tracer.Recover].last(s.Index)
	at, frames := max(deferred, recovered), s.Event.Frames()
	if at < 0 || at != s.Index && !slices.ContainsFunc(frames, Unwinds) {
		return found
	}
	e := s.t.occurrence(int32(at))
	if e.Goroutine != s.Event.Goroutine || e.Run != s.Event.Run {
		return found
	}
	found.Unwinding = e
	depth := 0
	for i, f := range slices.Backward(frames) {
		if f.File == "" {
			if depth++; depth == e.Count {
				found.Reached = i
			}
		}
	}
	return found
}

// ParkedStacks returns the stacks that still wait, the newest first, apart from the event's own.
func (s State) ParkedStacks(most int) (stacks []Stack) {
	const farthest = 200 // goroutines to look through, which keeps drawing fast
	goroutines := s.Goroutines()
	for i := goroutines.Len() - 1; i >= max(goroutines.Len()-farthest, 0) && len(stacks) < most; i-- {
		at, _ := s.t.goroutines[i].changes.last(s.Index)
		if e := s.t.occurrence(int32(at)); e.Kind == tracer.Parked && at != s.Index && len(e.Frames()) > 0 {
			stacks = append(stacks, Stack{Occurrence: e, Reached: -1})
		}
	}
	return stacks
}

// Stacks lists the events that have frames.
func (s State) Stacks() List[Occurrence] { return s.occurrences(s.t.framed) }

// EngineFrames returns the event's frames that are the engine's, innermost first.
func (s State) EngineFrames() []tracer.Frame {
	return slices.DeleteFunc(slices.Clone(s.Event.Frames()), func(f tracer.Frame) bool { return s.t.Owns(f) || Unwinds(f) })
}

// EngineSource returns the text of a file that a frame names, if the trace has it.
func (t *Timeline) EngineSource(file string) string { return t.engine[file] }

// HasEngine reports whether the trace has any of the engine's source.
func (t *Timeline) HasEngine() bool { return len(t.engine) > 0 }
