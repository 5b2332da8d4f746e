//go:build unix

package lab

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

// A family is a process group. Its leader is a shell that waits on a pipe from
// the host and then kills the group, so that nothing outlives even a host that
// is itself killed. The child cannot watch that pipe: a goroutine that reads
// would hide its deadlocks from the runtime.
type family struct {
	warden   *exec.Cmd
	lifeline io.Closer
}

func startFamily(child *exec.Cmd) (*family, error) {
	warden := exec.Command("/bin/sh", "-c", "read _; kill -9 0")
	warden.Env, warden.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := warden.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := warden.Start(); err != nil {
		return nil, err
	}
	f := &family{warden, lifeline}
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: warden.Process.Pid}
	if err := child.Start(); err != nil {
		f.release()
		return nil, err
	}
	return f, nil
}

// kill is safe until release: the group's number is not reused while its leader is unreaped.
func (f *family) kill() { _ = syscall.Kill(-f.warden.Process.Pid, syscall.SIGKILL) }

func (f *family) release() {
	_ = f.lifeline.Close()
	_ = f.warden.Wait() // it dies of its own signal
}

// quit has the runtime print its stacks and exit.
func (p *process) quit() { _ = p.cmd.Process.Signal(syscall.SIGQUIT) }

func wasKilled(state *os.ProcessState) bool { return !state.Exited() }

// resident returns the bytes of memory that the process and its Node have.
func (p *process) resident() int64 {
	if node := int(p.node.Load()); node != 0 {
		return residentIn(p.id()) + residentIn(node)
	}
	return residentIn(p.id())
}
