package process

import (
	"os"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

const killedStatus = 137 // as shells show SIGKILL

// A group is a job object, which Windows ends when the parent's handle closes.
type group struct{ job, child windows.Handle }

func startGroup(child *exec.Cmd) (_ *group, err error) {
	f := &group{}
	defer func() {
		if err != nil {
			f.release()
		}
	}()
	if f.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(f.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return nil, err
	}
	if err = child.Start(); err != nil {
		return nil, err
	}
	// The child waits for its job, so it has started nothing yet.
	f.child, err = windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(child.Process.Pid))
	if err == nil {
		err = windows.AssignProcessToJobObject(f.job, f.child)
	}
	if err != nil {
		_, _ = child.Process.Kill(), child.Wait()
		return nil, err
	}
	return f, nil
}

func (f *group) kill() { _ = windows.TerminateJobObject(f.job, killedStatus) }

func (f *group) release() { _, _ = windows.CloseHandle(f.child), windows.CloseHandle(f.job) }

// Quit can only kill, as Windows has no signal that asks for stacks.
func (p *Process) Quit() { p.Kill() }

func wasKilled(state *os.ProcessState) bool { return state.ExitCode() == killedStatus }

// Memory returns the most memory that the process has had committed.
func (p *Process) Memory(int) int64 {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	_ = windows.QueryInformationJobObject(p.group.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)), nil) // it stays 0
	return int64(limits.PeakProcessMemoryUsed)
}
