//go:build unix

package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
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
	g := &group{watchdog, pipe}
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: watchdog.Process.Pid}
	if err := child.Start(); err != nil {
		g.release()
		return nil, err
	}
	return g, nil
}

// kill is safe until release: the group's number is not reused while its leader is unreaped.
func (g *group) kill() { _ = syscall.Kill(-g.watchdog.Process.Pid, syscall.SIGKILL) }

func (g *group) release() {
	_ = g.pipe.Close()
	_ = g.watchdog.Wait() // it dies of its own signal
}

// Quit makes the Go runtime print its stacks and exit.
func (p *Process) Quit() { _ = p.cmd.Process.Signal(syscall.SIGQUIT) }

// Status returns the exit status of a process that has exited, or -1 if it was killed.
func (p *Process) Status() int { return p.cmd.ProcessState.ExitCode() }

// Memory returns the resident bytes of the process and, unless helper is 0, of the process with that ID.
func (p *Process) Memory(helper int) int64 { return resident(p.ID()) + resident(helper) }

// resident returns the bytes of memory that a process has, or 0 if there is no such process.
func resident(id int) int64 {
	if id == 0 {
		return 0
	}
	var size, pages, kilobytes int64
	if runtime.GOOS == "linux" {
		statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", id))
		_, _ = fmt.Sscan(string(statm), &size, &pages)
		return pages * int64(os.Getpagesize())
	}
	out, _ := exec.Command("/bin/ps", "-o", "rss=", "-p", strconv.Itoa(id)).Output()
	_, _ = fmt.Sscan(string(out), &kilobytes)
	return kilobytes << 10
}
