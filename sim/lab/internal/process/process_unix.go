//go:build unix

package process

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

// A group is a process group. Its leader is a shell that waits on a pipe from the parent and then kills
// the group, so nothing survives even if the parent is killed. The child can't watch that pipe itself: a
// reading goroutine would hide its deadlocks from the runtime.
type group struct {
	watchdog *exec.Cmd
	pipe     io.Closer
}

func startGroup(child *exec.Cmd) (*group, error) {
	watchdog := exec.Command("/bin/sh", "-c", "read _; kill -9 0")
	watchdog.Env, watchdog.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	pipe, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := watchdog.Start(); err != nil {
		return nil, err
	}
	f := &group{watchdog, pipe}
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: watchdog.Process.Pid}
	if err := child.Start(); err != nil {
		f.release()
		return nil, err
	}
	return f, nil
}

// kill is safe until release: the group's number is not reused while its leader is unreaped.
func (f *group) kill() { _ = syscall.Kill(-f.watchdog.Process.Pid, syscall.SIGKILL) }

func (f *group) release() {
	_ = f.pipe.Close()
	_ = f.watchdog.Wait() // it dies of its own signal
}

// Quit makes the Go runtime print its stacks and exit.
func (p *Process) Quit() { _ = p.cmd.Process.Signal(syscall.SIGQUIT) }

func wasKilled(state *os.ProcessState) bool { return !state.Exited() }

// Memory returns the resident bytes of the process and, unless helper is 0, of the process with that ID.
func (p *Process) Memory(helper int) int64 {
	if helper != 0 {
		return residentIn(p.ID()) + residentIn(helper)
	}
	return residentIn(p.ID())
}
