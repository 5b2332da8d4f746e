// Package child is the half of a lab that runs in the child process. It uses
// only the standard library, since a learner's file is built against it.
package child

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"reentry/sim"
	"reentry/sim/internal/observe/census"
	"reentry/sim/internal/trial"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// A Program has one of its fields set.
type Program struct {
	Workflow func(*sim.Context) error
	Main     func()                                    // run once, on the main goroutine
	Engine   trial.Engine                              // tried on a workflow that it has not seen
	Other    func(sim.Options) (tracer.Outcome, error) // an engine for another language
}

// host is nil unless this process is a child. It is set before any code of the
// learner's runs, even that which sets up their variables.
var host = connect()

// Job returns what this process is to do, or nil if it is not a child.
func Job() *wire.Job {
	if host == nil {
		return nil
	}
	return host.job
}

// Await tells the host that this process has warmed up, and returns the job that follows.
func Await() *wire.Job {
	if _, err := os.Stderr.Write([]byte{wire.MarkerStart}); err != nil || host.takeJob() != nil {
		os.Exit(0) // the host has no more use for it
	}
	return host.job
}

// Serve runs the program for the host, and exits.
func Serve(p Program) {
	if host == nil {
		println("this program is for reentry to run")
		os.Exit(2)
	}
	if host.job.Stays() { // its jobs leave little but garbage, and there is a process for each core
		host.ballast.Store(new([32 << 20]byte))
		if host.job.Source != "" {
			runtime.GOMAXPROCS(1)
		}
	}
	for host.job.Stays() {
		go serve(p)
		<-host.ended
		if host.takeJob() != nil || os.Chdir(host.job.Dir) != nil {
			os.Exit(0)
		}
	}
	if serve(p) == tracer.Crashed {
		os.Exit(2) // as an unrecovered panic does
	}
	os.Exit(0)
}

func serve(p Program) (outcome tracer.Outcome) {
	var cause error
	job := host.job
	switch {
	case p.Workflow != nil:
		host.hello(census.FileOf(p.Workflow))
		outcome, cause = runWorkflow(p.Workflow)
	case p.Main != nil:
		host.hello(census.FileOf(p.Main))
		outcome = runMain(p.Main)
	case p.Engine != nil:
		host.hello(census.FileOf(p.Engine))
		outcome, cause = runTrial(func(plan trial.Plan) error { return trial.Try(p.Engine, plan, host.recorder) })
	case host.job.Interrupt == trial.Sim:
		host.hello("")
		outcome, cause = runTrial(func(plan trial.Plan) error { return trial.OnSim(plan, host.record) })
	default:
		host.hello("")
		outcome, cause = p.Other(host.options())
	}
	done := tracer.Event{Kind: wire.Done, State: tracer.State(outcome)}
	if cause != nil {
		done.Text = fmt.Sprint(cause)
	}
	if waiting, ok := errors.AsType[*sim.WaitingError](cause); ok {
		done.Value = wire.PackTime(waiting.Until)
	}
	host.sendFor(job, done)
	return outcome
}

// Returned tells the host the whole of what the workflow returned.
func Returned(result tracer.JSON) { host.send(tracer.Event{Kind: wire.Result, Value: string(result)}) }

// Tell sends the host one of the messages of package wire.
func Tell(message tracer.Event) { host.send(message) }

func runWorkflow(workflow func(*sim.Context) error) (tracer.Outcome, error) {
	if !host.job.Brief {
		host.ballast.Store(new([32 << 20]byte))
	}
	options := host.options()
	options.Effects = func(do func(name, key string)) { doEffect.Store(&do) }
	err := sim.Run(workflow, options)
	_, waiting := errors.AsType[*sim.WaitingError](err)
	_, panicked := errors.AsType[*sim.PanicError](err)
	switch {
	case err == nil:
		return tracer.Completed, nil
	case host.job.Once && errors.Is(err, sim.ErrUnfinished):
		return "", nil
	case waiting:
		return tracer.Waiting, err
	case panicked:
		return tracer.Crashed, err
	}
	return tracer.Failed, err
}

func runMain(main func()) tracer.Outcome {
	goroutines := census.New(host.recorder, census.FileOf(main))
	self := goroutines.Adopt(0)
	host.recorder.Emit(tracer.Event{Kind: tracer.Enter, Goroutine: self})
	main()
	host.recorder.Emit(tracer.Event{Kind: tracer.Return, Goroutine: self})
	goroutines.Finish(func() {})
	return tracer.Completed
}
