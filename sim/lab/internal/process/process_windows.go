package process

import (
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

const killedStatus = 137 // as shells show SIGKILL

// A group is a job object, which Windows ends when the parent's handle closes.
type group struct{ job, child windows.Handle }

func startGroup(child *exec.Cmd) (_ *group, err error) {
	g := &group{}
	defer func() {
		if err != nil {
			g.release()
		}
	}()
	if g.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return nil, err
	}
	if err = child.Start(); err != nil {
		return nil, err
	}
	// The child waits for its job, so it has started nothing yet.
	g.child, err = windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(child.Process.Pid))
	if err == nil {
		err = windows.AssignProcessToJobObject(g.job, g.child)
	}
	if err != nil {
		_, _ = child.Process.Kill(), child.Wait()
		return nil, err
	}
	return g, nil
}

func (g *group) kill() { _ = windows.TerminateJobObject(g.job, killedStatus) }

func (g *group) release() { _, _ = windows.CloseHandle(g.child), windows.CloseHandle(g.job) }

// Quit can only kill, as Windows has no signal that asks for stacks.
func (p *Process) Quit() { p.Kill() }

// Status returns the exit status of a process that has exited, or -1 if it was killed.
func (p *Process) Status() int {
	if status := p.cmd.ProcessState.ExitCode(); status != killedStatus {
		return status
	}
	return -1
}

// Memory returns the most memory that the process has had committed.
func (p *Process) Memory(int) int64 {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	_ = windows.QueryInformationJobObject(p.group.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)), nil) // it stays 0
	return int64(limits.PeakProcessMemoryUsed)
}
