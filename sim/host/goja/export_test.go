package goja

import "testing"

// LimitTracedTasks lowers the limit until the test ends.
func LimitTracedTasks(t *testing.T, limit int) {
	usual := maxTracedTasks
	t.Cleanup(func() { maxTracedTasks = usual })
	maxTracedTasks = limit
}
