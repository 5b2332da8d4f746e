//go:build !linux

package lab

import "time"

func pause(d time.Duration) { time.Sleep(d) }
