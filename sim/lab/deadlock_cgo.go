//go:build linux && cgo && !race

package lab

import _ "unsafe" // for linkname

//go:linkname iscgo runtime.iscgo
var iscgo bool

// allowDeadlocks turns the runtime's deadlock detector back on. It is off in a
// program that links cgo, since C could call in at any time. A plain go install
// links it, through the command line's use of net and os/user, and only the
// one who builds can turn that off. No lesson calls C.
//
// This is private to the runtime, which keeps it for the packages that link to
// it. Without it a built-in lesson's deadlock would end at the time limit.
func allowDeadlocks() { iscgo = false }
