package lab

import (
	"os"
	"os/exec"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	memoryCheckPeriod = 10 * time.Millisecond
	killedStatus      = 137 // as shells show SIGKILL
)

// A family is a job object, which Windows ends when the host's handle closes.
type family struct{ job, child windows.Handle }

func startFamily(child *exec.Cmd) (_ *family, err error) {
	f := &family{}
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

func (f *family) kill() { _ = windows.TerminateJobObject(f.job, killedStatus) }

func (f *family) release() { _, _ = windows.CloseHandle(f.child), windows.CloseHandle(f.job) }

// quit can only kill, as Windows has no signal that asks for stacks.
func (p *process) quit() { p.kill() }

func wasKilled(state *os.ProcessState) bool { return state.ExitCode() == killedStatus }

// resident returns the most memory that the process has had committed.
func (p *process) resident() int64 {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	_ = windows.QueryInformationJobObject(p.family.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)), nil) // it stays 0
	return int64(limits.PeakProcessMemoryUsed)
}
