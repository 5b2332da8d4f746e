// Package compiled links the built-in course's Go programs into the binary, so
// that lessons run without a Go toolchain. Each is keyed by its path in the course.
package compiled

import "maps"

var (
	// Workflows are the files that define Workflow.
	Workflows = merge(partOneWorkflows, partTwoWorkflows)
	// Mains are the plain programs, which define Main.
	Mains = merge(partOneMains, partTwoMains)
)

func merge[F any](a, b map[string]F) map[string]F {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return all
}
