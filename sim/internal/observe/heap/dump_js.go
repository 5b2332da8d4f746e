package heap

import (
	"runtime/debug"
	"syscall/js"
)

// writeDump uses standard output, because a browser has no files. The Worker's script collects it.
func writeDump() ([]byte, error) {
	debug.WriteHeapDump(1)
	written := js.Global().Call("takeOutput")
	data := make([]byte, written.Length())
	js.CopyBytesToGo(data, written)
	return data, nil
}
