// Package process runs a child process so that it, and everything that it starts, ends with its parent.
package process

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"time"
)

// A Process is a running child. Writes go to its standard input, and reads come
// from its standard output and error, which share one pipe.
type Process struct {
	cmd    *exec.Cmd
	in     io.Writer
	out    *os.File
	group  *group
	exited chan struct{}
}

// Start runs the binary at path in dir, with env added to its environment.
func Start(path, dir string, env ...string) (*Process, error) {
	out, childOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = childOut.Close() }() // the child has its own copy
	p := &Process{cmd: exec.Command(path), out: out, exited: make(chan struct{})}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = dir, childOut, childOut
	p.cmd.Env = append(p.cmd.Environ(), env...)
	if p.in, err = p.cmd.StdinPipe(); err == nil {
		p.group, err = startGroup(p.cmd)
	}
	if err != nil {
		return nil, errors.Join(err, out.Close())
	}
	go func() {
		_ = p.cmd.Wait() // Status reports how it ended
		p.group.kill()
		// A process that left the group could hold the pipe open forever.
		_ = p.out.SetReadDeadline(time.Now().Add(5 * time.Second))
		close(p.exited)
	}()
	return p, nil
}

func (p *Process) Read(b []byte) (int, error)  { return p.out.Read(b) }
func (p *Process) Write(b []byte) (int, error) { return p.in.Write(b) }
func (p *Process) ID() int                     { return p.cmd.Process.Pid }
func (p *Process) Exited() <-chan struct{}     { return p.exited }

// Kill ends the process and everything that it started.
func (p *Process) Kill() {
	p.group.kill()
	_ = p.cmd.Process.Kill() // in case it left the group; it may be gone already
}

// Close kills the process, waits for it and releases its pipes.
func (p *Process) Close() {
	p.Kill()
	<-p.exited
	_ = p.out.Close()
	p.group.release()
}
