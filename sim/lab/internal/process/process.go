// Package process runs a child process so that it, and everything that it starts, ends with its parent.
package process

import (
	"os"
	"os/exec"
	"time"
)

// A Process is a running child. Writes go to its standard input, and reads come
// from its standard output and error, which share one pipe.
type Process struct {
	cmd     *exec.Cmd
	in, out *os.File
	group   *group
	exited  chan struct{}
}

// Start runs the binary at path in dir, with env added to its environment.
func Start(path, dir string, env ...string) (_ *Process, err error) {
	p := &Process{cmd: exec.Command(path), exited: make(chan struct{})}
	var childIn, childOut *os.File
	defer func() {
		_, _ = childIn.Close(), childOut.Close() // the child has its own copies; closing nil only returns an error
		if err != nil {
			_, _ = p.in.Close(), p.out.Close()
		}
	}()
	if childIn, p.in, err = os.Pipe(); err != nil {
		return nil, err
	}
	if p.out, childOut, err = os.Pipe(); err != nil {
		return nil, err
	}
	p.cmd.Dir, p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = dir, childIn, childOut, childOut
	p.cmd.Env = append(p.cmd.Environ(), env...)
	if p.group, err = startGroup(p.cmd); err != nil {
		return nil, err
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
	_, _ = p.in.Close(), p.out.Close()
	p.group.release()
}

// Status returns the exit status of a process that has exited, or -1 if it was killed.
func (p *Process) Status() int {
	if wasKilled(p.cmd.ProcessState) {
		return -1
	}
	return p.cmd.ProcessState.ExitCode()
}
