package process

import (
	"fmt"
	"os"
)

// residentIn returns the bytes of memory that a process has, or 0 once it is gone.
func residentIn(id int) int64 {
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", id))
	var size, pages int64
	_, _ = fmt.Sscan(string(statm), &size, &pages)
	return pages * int64(os.Getpagesize())
}
