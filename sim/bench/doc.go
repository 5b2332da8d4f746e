// Package bench compares one replay pass of package sim with one of other
// engines. It is a module of its own, so that they stay out of the main go.mod.
//
//	go test -C sim/bench -bench Replay
package bench
