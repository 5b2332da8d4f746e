package lab

import (
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"reentry/sim/internal/wire"
)

// killed is the state of a process that was not let end by itself.
const killed = "killed"

// A process is a running child, with all that it starts.
type process struct {
	cmd     *exec.Cmd
	in, out *os.File
	family  *family
	exited  chan struct{}
	node    atomic.Int64 // the ID of the Node that it has started, if any

	// Of one that is in a pool.
	program Program
	left    int // goroutines, by its jobs so far
}

func start(path, dir string) (_ *process, err error) {
	p := &process{cmd: exec.Command(path), exited: make(chan struct{})}
	var childIn, childOut *os.File
	defer func() {
		_, _ = childIn.Close(), childOut.Close() // the child has its own; a nil file only gives an error
		if err != nil {
			p.release()
		}
	}()
	if childIn, p.in, err = os.Pipe(); err != nil {
		return nil, err
	}
	if p.out, childOut, err = os.Pipe(); err != nil {
		return nil, err
	}
	p.cmd.Dir, p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = dir, childIn, childOut, childOut
	// These two would change what the runtime prints, and whether it can say where a loop is.
	p.cmd.Env = append(p.cmd.Environ(), wire.Variable+"=1", "GODEBUG=", "GOTRACEBACK=")
	if p.family, err = startFamily(p.cmd); err != nil {
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // state says how it went
		p.family.kill()
		// Something that left the family could hold the pipe open for ever.
		_ = p.out.SetReadDeadline(time.Now().Add(5 * time.Second))
		close(p.exited)
	}()
	return p, nil
}

func (p *process) id() int { return p.cmd.Process.Pid }

func (p *process) kill() {
	p.family.kill()
	_ = p.cmd.Process.Kill() // in case it left; it may be gone already
}

func (p *process) end() {
	p.kill()
	<-p.exited
	p.release()
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// state says how the process ended.
func (p *process) state() string {
	if wasKilled(p.cmd.ProcessState) {
		return killed
	}
	return fmt.Sprint("status ", p.cmd.ProcessState.ExitCode())
}

func (p *process) release() {
	_, _ = p.in.Close(), p.out.Close()
	if p.family != nil {
		p.family.release()
	}
}
