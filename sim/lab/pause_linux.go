package lab

import (
	"syscall"
	"time"
)

// pause sleeps for less than the millisecond that time.Sleep takes here.
func pause(d time.Duration) { _ = syscall.Nanosleep(new(syscall.NsecToTimespec(int64(d))), nil) }
