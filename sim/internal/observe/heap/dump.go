//go:build !js

package heap

import (
	"os"
	"runtime/debug"
)

func writeDump() ([]byte, error) {
	file, err := os.CreateTemp("", "reentry-heap-") // not a pipe: nothing could read it while the world is stopped
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }()
	debug.WriteHeapDump(file.Fd())
	return os.ReadFile(file.Name())
}
