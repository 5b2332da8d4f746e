package lab

import (
	"fmt"
	"strings"
)

// A CompileError says why a program cannot be built.
type CompileError struct {
	File     string
	Problems []Problem
}

// A Problem is one error in a program's source.
type Problem struct {
	Line, Column int // from 1; 0 if unknown
	Text         string
}

// Error has a line for each problem, in the form that editors follow.
func (e *CompileError) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		place := e.File
		for _, n := range []int{p.Line, p.Column} {
			if n > 0 {
				place += fmt.Sprint(":", n)
			}
		}
		lines[i] = place + ": " + p.Text
	}
	return strings.Join(lines, "\n")
}
