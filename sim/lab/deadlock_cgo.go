//go:build linux && cgo && !race

package lab

import _ "unsafe" // for linkname

//go:linkname iscgo runtime.iscgo
var iscgo bool

// allowDeadlocks turns the runtime's deadlock detector back on. It is off in a program that links cgo,
// since C could call in at any time. A plain go install links cgo through net and os/user, and only
// whoever builds the program can prevent that. No lesson calls C.
//
// The variable is private to the runtime, which keeps it for packages that link to it. Without it, a
// built-in lesson's deadlock would run into the time limit.
func allowDeadlocks() { iscgo = false }
