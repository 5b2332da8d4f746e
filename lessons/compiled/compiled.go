// Package compiled links the built-in course's Go programs into the binary, so
// that lessons run without a Go toolchain. It holds copies of each, rewritten as
// the lab rewrites a learner's file: in course, and in lines for a run that shows
// each statement. Run go generate after changing one.
package compiled

import (
	"reentry/lessons/compiled/course"
	"reentry/lessons/compiled/lines"
	"reentry/sim/lab"
)

//go:generate go run -ldflags=-s ./generate

// Registry has every program.
var Registry = lab.Registry{Programs: course.Programs, Lines: lines.Programs}
