package census

import (
	"path"
	"runtime"
	"strconv"
	"strings"

	"reentry/tracer"
)

// MostCalls is how deep a stack is read, counting the calls that get no frame.
const MostCalls = 128

// The frames of the standard library that are kept, as they drive an unwinding.
var (
	Panic  = tracer.Frame{Func: "panic", File: "runtime"}
	Goexit = tracer.Frame{Func: "Goexit", File: "runtime"}
)

// Files identify the program's and the engine's frames by file name. Function names
// wouldn't work, because a closure is named after the function it was inlined into.
type Files struct {
	Program string
	Module  string // the folder above sim, with its last slash
}

// FilesOf returns the Files of this process, which runs the program in file.
func FilesOf(file string) Files {
	return Files{file, strings.TrimSuffix(path.Dir(FileOf(New)), "sim/internal/observe/census")}
}

// Frames returns the caller's stack, and whether that is all of it.
func (f Files) Frames() (frames []tracer.Frame, whole bool) {
	var pcs [MostCalls]uintptr
	depth := runtime.Callers(2, pcs[:])
	for calls, more := runtime.CallersFrames(pcs[:depth]), true; more; {
		var call runtime.Frame
		call, more = calls.Next()
		frames = f.add(frames, call.Function, call.File, call.Line)
	}
	return frames, depth < len(pcs)
}

// FramesIn returns the stack in one goroutine's entry of a dump.
func (f Files) FramesIn(stack string) (frames []tracer.Frame) {
	stack, _, _ = strings.Cut(stack, "\ncreated by ")
	function := ""
	for line := range strings.SplitSeq(stack, "\n") {
		place, isPlace := strings.CutPrefix(line, "\t")
		if !isPlace {
			function = line[:max(strings.LastIndex(line, "("), 0)]
		} else if colon := strings.LastIndex(place, ":"); colon >= 0 {
			digits, _, _ := strings.Cut(place[colon+1:], " ")
			number, _ := strconv.Atoi(digits)
			frames = f.add(frames, function, place[:colon], number)
		}
	}
	return frames
}

// add appends a frame, unless it belongs to the standard library or to the tracing code.
func (f Files) add(frames []tracer.Frame, function, file string, line int) []tracer.Frame {
	inModule, _ := strings.CutPrefix(file, f.Module)
	switch folder, _ := path.Split(inModule); {
	case file == f.Program:
		return append(frames, tracer.Frame{Func: ShortName(function), Line: line})
	case function == goexitFunc:
		return append(frames, Goexit)
	case function == panicFunc, function == "panic": // as a dump has it
		return append(frames, Panic)
	case strings.Contains(function, "(*watch)."), strings.HasSuffix(function, "(*Engine).observe"):
	case folder == "sim/", folder == "sim/internal/replay/":
		return append(frames, tracer.Frame{Func: ShortName(function), File: inModule, Line: line})
	}
	return frames
}
