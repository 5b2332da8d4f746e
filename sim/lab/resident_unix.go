//go:build unix && !linux

package lab

import (
	"fmt"
	"os/exec"
	"strconv"
	"time"
)

const memoryCheckPeriod = 100 * time.Millisecond // each check starts a process

// residentIn returns the bytes of memory that a process has, or 0 once it is gone.
func residentIn(id int) int64 {
	out, _ := exec.Command("/bin/ps", "-o", "rss=", "-p", strconv.Itoa(id)).Output()
	var kilobytes int64
	_, _ = fmt.Sscan(string(out), &kilobytes)
	return kilobytes << 10
}
