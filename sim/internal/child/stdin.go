package child

import "os"

// withholdStdin keeps a workflow from reading what the host sends. It begins a
// read that never ends, so that any other waits its turn for ever, and the
// runtime reports that at once, as a deadlock, with the line.
//
// Should reads stop taking turns, a workflow that reads would end at the time limit.
func withholdStdin() {
	stdin, err := os.Stdin.SyscallConn()
	if err != nil {
		return
	}
	held := make(chan struct{})
	go func() {
		_ = stdin.Read(func(uintptr) bool { close(held); select {} })
	}()
	<-held
}
