package lab

import (
	"context"
	"io"
	"runtime"
)

// An Executor starts the children that run a session's program on goja, in place of child processes.
// Each child calls [ServeOn] with the other ends of its streams.
type Executor interface {
	Start() (Child, error)
}

// A Child runs jobs for a session: it is a process, a goroutine or a Web Worker. The session writes
// jobs and acknowledgements to it, and reads its messages and output. Reads end once it has exited.
type Child interface {
	io.ReadWriter
	ID() int

	// Quit asks the child to report where the program is, and then to exit. Kill ends it at once.
	// Neither waits, and both may be called after it has exited.
	Quit()
	Kill()
	Exited() <-chan struct{}
	// Status returns the exit status of a child that has exited, or -1 if it was killed.
	Status() int
	// Close kills the child, waits for it and releases what it holds.
	Close()

	// Memory returns the bytes that the child uses, or 0 if that is unknown. It includes
	// the process with the ID helper, unless that is 0.
	Memory(helper int) int64
}

// cores limits how many builds and children work at once. More would only slow
// each other down, and use up their time limits.
var cores = make(semaphore, max(runtime.GOMAXPROCS(0), 2))

type semaphore chan struct{}

func (s semaphore) acquire(ctx context.Context) (release func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case s <- struct{}{}:
		return func() { <-s }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
