// Package child runs a session's jobs, and reports to the parent over a [Link].
// It uses only the standard library, since a learner's file is built against it.
package child

import (
	"errors"
	"log"
	"os"
	"runtime"
	"runtime/debug"

	"reentry/sim"
	"reentry/sim/internal/observe/census"
	"reentry/sim/internal/trial"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// A Program is what a child runs: the first of its fields that is set.
// A Go program needs a process of its own, and so runs only under [Serve].
type Program struct {
	Workflow   func(*sim.Context) error
	Main       func()       // a plain program, which is run once on the main goroutine
	Engine     trial.Engine // a learner's engine, which is tested on a generated workflow
	JavaScript func(*Link) (tracer.Outcome, error)
}

// RunAll runs the current job and, if the child is reused, those that follow. It calls prepare before each later job.
func (l *Link) RunAll(p Program, prepare func() error) (status int) {
	if l.job.Reuse() { // its jobs leave little but garbage
		l.delayGC()
	}
	for l.job.Reuse() {
		go l.Run(p)
		<-l.ended
		if l.nextJob() != nil || prepare() != nil {
			return 0
		}
	}
	return l.Run(p)
}

// Run runs the current job, reports how it ended, and returns an exit status.
func (l *Link) Run(p Program) (status int) {
	job := l.job
	outcome, cause := l.run(p)
	done := tracer.Event{Kind: wire.Done, State: tracer.State(outcome)}
	if cause != nil {
		done.Text = cause.Error()
	}
	if waiting, ok := errors.AsType[*sim.WaitingError](cause); ok {
		done.Value = wire.PackTime(waiting.Until)
	}
	if l.sendFor(job, done); outcome == tracer.Crashed {
		return 2 // as after an unrecovered panic
	}
	return 0
}

func (l *Link) run(p Program) (tracer.Outcome, error) {
	switch {
	case p.Workflow != nil:
		l.hello(census.FileOf(p.Workflow))
		return l.runWorkflow(p.Workflow)
	case p.Main != nil:
		l.hello(census.FileOf(p.Main))
		l.runMain(p.Main)
		return tracer.Completed, nil
	case p.Engine != nil:
		l.hello(census.FileOf(p.Engine))
		return l.runTrial(func(plan trial.Plan) error { return trial.Try(p.Engine, plan, l.recorder) })
	}
	if l.hello(""); l.job.Interrupt == trial.Sim {
		return l.runTrial(func(plan trial.Plan) error { return trial.OnSim(plan, l.record) })
	}
	return p.JavaScript(l)
}

func (l *Link) runWorkflow(workflow func(*sim.Context) error) (tracer.Outcome, error) {
	if !l.job.Brief {
		l.delayGC()
	}
	switch err := sim.Run(workflow, l.Options()); {
	case err == nil:
		return tracer.Completed, nil
	case l.job.Once && errors.Is(err, sim.ErrUnfinished):
		return "", nil
	case errors.As(err, new(*sim.WaitingError)):
		return tracer.Waiting, err
	case errors.As(err, new(*sim.PanicError)):
		return tracer.Crashed, err
	default:
		return tracer.Failed, err
	}
}

func (l *Link) runMain(main func()) {
	goroutines := census.New(l.recorder, census.FileOf(main))
	self := goroutines.Adopt(0)
	l.recorder.Emit(tracer.Event{Kind: tracer.Enter, Goroutine: self})
	main()
	l.recorder.Emit(tracer.Event{Kind: tracer.Return, Goroutine: self})
	goroutines.Finish(func() {})
}

// runTrial generates the job's workflow, and passes it to try.
func (l *Link) runTrial(try func(trial.Plan) error) (tracer.Outcome, error) {
	l.delayGC()
	plan, err := trial.Draw(l.job.State.Input, l.job.Seed)
	if err == nil {
		err = try(plan)
	}
	if err != nil {
		return tracer.Stopped, err
	}
	return tracer.Completed, nil
}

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
	stdin, _ := os.Stdin.SyscallConn() // it fails only for a nil file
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
