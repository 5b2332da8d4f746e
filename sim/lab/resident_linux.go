package lab

import (
	"fmt"
	"os"
	"time"
)

const memoryCheckPeriod = 10 * time.Millisecond

// resident returns the bytes of memory that the process has, or 0 once it is gone.
func (p *process) resident() int64 {
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.id()))
	var size, pages int64
	_, _ = fmt.Sscan(string(statm), &size, &pages)
	return pages * int64(os.Getpagesize())
}
