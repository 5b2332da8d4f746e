package lab

import (
	"io"
	"os"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"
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
var cores = semaphore.NewWeighted(int64(max(runtime.GOMAXPROCS(0), 2)))

// InProcess is an [Executor] that runs goja on a goroutine of the caller's process, which is faster
// than starting a child process. It can't enforce the memory limit or interrupt a built-in function,
// so it is for trusted programs, such as those of tests.
type InProcess struct{}

// Start implements [Executor].
func (InProcess) Start() (Child, error) {
	childIn, in := io.Pipe()
	out, childOut := io.Pipe()
	quit := make(chan struct{})
	c := &goroutineChild{PipeReader: out, in: in, quit: sync.OnceFunc(func() { close(quit) }), exited: make(chan struct{})}
	go func() {
		defer close(c.exited)
		status := ServeOn(childIn, childOut, quit)
		c.end.Do(func() { c.status = status })
		_, _ = childIn.Close(), childOut.Close() // closing a pipe never fails
	}()
	return c, nil
}

type goroutineChild struct {
	*io.PipeReader
	in     *io.PipeWriter
	quit   func()
	exited chan struct{}
	end    sync.Once // sets status
	status int
}

func (c *goroutineChild) Write(p []byte) (int, error) { return c.in.Write(p) }
func (c *goroutineChild) ID() int                     { return os.Getpid() }
func (c *goroutineChild) Quit()                       { c.quit() }
func (c *goroutineChild) Exited() <-chan struct{}     { return c.exited }
func (c *goroutineChild) Status() int                 { return c.status }
func (c *goroutineChild) Memory(int) int64            { return 0 }

// Kill closes the pipes first, so that nothing that the program does while it stops is recorded.
func (c *goroutineChild) Kill() {
	c.end.Do(func() { c.status = -1 })
	_, _ = c.PipeReader.Close(), c.in.Close()
	c.quit()
}

func (c *goroutineChild) Close() {
	c.Kill()
	<-c.exited
}
