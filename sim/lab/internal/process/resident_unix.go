//go:build unix && !linux

package process

import (
	"fmt"
	"os/exec"
	"strconv"
)

// residentIn returns the bytes of memory that a process has, or 0 once it is gone.
func residentIn(id int) int64 {
	out, _ := exec.Command("/bin/ps", "-o", "rss=", "-p", strconv.Itoa(id)).Output()
	var kilobytes int64
	_, _ = fmt.Sscan(string(out), &kilobytes)
	return kilobytes << 10
}
