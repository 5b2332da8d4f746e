package lab

import (
	"io"
	"os"
	"sync"
)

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
