//go:build linux && cgo && !race

package child

import _ "unsafe" // for linkname

//go:linkname iscgo runtime.iscgo
var iscgo bool

// allowDeadlocks turns the runtime's deadlock detector back on. It is off in a
// program that links cgo, since C could call in at any time, and the command
// line's libraries bring in cgo through package net. No lesson calls C.
func allowDeadlocks() { iscgo = false }
