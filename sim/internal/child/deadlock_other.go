//go:build !linux || !cgo || race

package child

func allowDeadlocks() {}
