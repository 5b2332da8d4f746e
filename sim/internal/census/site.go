package census

import (
	"reflect"
	"runtime"
	"strings"

	"reentry/tracer"
)

// FileOf returns the file that a function is in, as stack dumps name it.
func FileOf[Func any](fn Func) string {
	pc := reflect.ValueOf(fn).Pointer()
	file, _ := runtime.FuncForPC(pc).FileLine(pc)
	return file
}

// A site is what a program counter stands for.
type site struct {
	line   int // 0 outside the workflow's file
	isRoot bool
}

// Caller returns the innermost line of the workflow's file on the caller's
// stack, and its goroutine. Asking the runtime for a goroutine's ID costs
// several times a memo hit, so the root is known by its outermost frame.
func (c *Census) Caller(root int) (line, goroutine int) {
	var buffer [32]uintptr
	pcs := buffer[:runtime.Callers(3, buffer[:])]
	c.mu.Lock()
	for _, pc := range pcs {
		s, known := c.lines[pc]
		if !known {
			frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
			if s.isRoot = frame.Function == "reentry/sim/internal/census.(*Census).rootOf"; frame.File == c.file {
				s.line = frame.Line
			}
			c.lines[pc] = s
		}
		if line == 0 {
			line = s.line
		}
		if s.isRoot {
			goroutine = root
		}
	}
	c.mu.Unlock()
	if goroutine == 0 {
		goroutine = tracer.Self().ID
	}
	return line, goroutine
}

// PanicLine returns the line of the workflow's file that panicked, from a stack
// that was read while its defers ran.
func (c *Census) PanicLine(stack string) int {
	if _, panicking, found := strings.Cut(stack, "\npanic("); found {
		stack = panicking
	}
	return tracer.Goroutine{Stack: stack}.Line(c.file)
}
