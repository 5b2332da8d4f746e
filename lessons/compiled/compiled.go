// Package compiled links the built-in course's Go programs into the binary, so
// that lessons run without a Go toolchain. It holds a copy of each, rewritten as
// the lab rewrites a learner's file. Run go generate after changing one.
package compiled

//go:generate go run -ldflags=-s ./generate
