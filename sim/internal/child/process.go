package child

import (
	"log"
	"os"
	"runtime"
	"runtime/debug"

	"reentry/sim/internal/wire"
)

// parent is the link over standard input and error, or nil unless this process is a child.
// It is set before any of the learner's code runs, including their variables' initializers.
var parent = connectProcess()

func connectProcess() *Link {
	if os.Getenv(wire.Variable) == "" {
		return nil
	}
	_ = os.Unsetenv(wire.Variable) // a program that the workflow starts must not act as a child
	l, err := Connect(os.NewFile(os.Stdin.Fd(), "parent"), os.Stderr)
	if err != nil {
		log.Fatalf("%s is set, but no parent process has sent a job: %v", wire.Variable, err)
	}
	l.onError = func() { os.Exit(1) }
	debug.SetTraceback("single")
	debug.SetMaxStack(l.job.MaxStack)
	blockStdin()
	return l
}

// blockStdin keeps a workflow from reading what the parent sends. It starts a read that never
// ends, so any other read waits forever, and the runtime reports that at once as a deadlock, with the line.
//
// This relies on os.File allowing one read at a time. Without that, a workflow that reads would run into the time limit.
func blockStdin() {
	stdin, err := os.Stdin.SyscallConn()
	if err != nil {
		return
	}
	held := make(chan struct{})
	go func() {
		_ = stdin.Read(func(uintptr) bool { close(held); select {} })
	}()
	<-held
}

// Job returns this process's current job, or nil if the process is not a child.
func Job() *wire.Job {
	if parent == nil {
		return nil
	}
	return parent.job
}

// AwaitJob reports that this process has warmed up, and returns the job that follows.
func AwaitJob() *wire.Job {
	if _, err := os.Stderr.Write([]byte{wire.MarkerStart}); err != nil || parent.nextJob() != nil {
		os.Exit(0) // the parent no longer needs it
	}
	debug.SetMaxStack(parent.job.MaxStack)
	return parent.job
}

// Serve runs the program for the parent process, and exits.
func Serve(p Program) {
	if parent == nil {
		println("this program is for reentry to run")
		os.Exit(2)
	}
	if parent.job.Reuse() && parent.job.Source != "" { // each core has its own process
		runtime.GOMAXPROCS(1)
	}
	os.Exit(parent.RunAll(p, func() error {
		debug.SetMaxStack(parent.job.MaxStack)
		return os.Chdir(parent.job.Dir)
	}))
}
