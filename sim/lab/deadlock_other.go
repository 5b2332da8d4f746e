//go:build !linux || !cgo || race

package lab

func allowDeadlocks() {}
