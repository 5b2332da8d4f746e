package lab

import (
	"fmt"
	"strings"

	"reentry/sim/lab/internal/gofile"
)

// A CompileError says why a program cannot be built.
type CompileError struct {
	File     string
	Problems []Problem
}

// A Problem is one fault in a program's source.
type Problem struct {
	Line, Column int // from 1; 0 where there is none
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

func compileError(p Program, problems ...gofile.Problem) *CompileError {
	e := &CompileError{File: p.File}
	for _, problem := range problems {
		e.Problems = append(e.Problems, Problem(problem))
	}
	return e
}
