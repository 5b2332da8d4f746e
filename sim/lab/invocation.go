package lab

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"reentry/sim"
	"reentry/sim/internal/observe/census"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// An invocation is one child process, from its start to its end.
type invocation struct {
	session  *Session
	deadline time.Duration // zero for none
	spent    *spending

	child    Child
	nodeID   atomic.Int64 // the process ID of the Node that the child started, if any
	given    *wire.Job
	began    time.Time
	startUp  time.Duration
	micros   int // when the bytes in hand were read
	firstRun int // the number in the trace of the child's run 0
	lastRun  int
	entered  chan struct{} // closed at the first run
	files    census.Files
	over     chan struct{} // closed once the job is
	stayed   bool          // and its process is fit for another
	misses   int
	output   output
	autopsy  autopsy
	asked    map[sim.Key]tracer.Event // the last miss of each step that is not saved
	untold   []tracer.Event           // saves that the child has yet to tell of
	done     *tracer.Event
	result   tracer.JSON // what a JavaScript workflow returned

	replaying bool // the last message was a memo hit or a finalizer's

	progressed atomic.Int64 // the micros of the last event for which [IsProgress] holds; 0 outside a run

	mu      sync.Mutex
	verdict *tracer.Event // why the host ended it
	failure error
}

// killed is the state of a child that did not exit by itself.
const killed = "killed"

// errEnded stops the reading of a child that the host has ended.
var errEnded = errors.New("the child was ended")

// errParted stops the reading of one whose job is over, and that stays for another.
var errParted = errors.New("the job is over")

// run returns no outcome if the workflow needs another invocation.
func (v *invocation) run(ctx context.Context) (_ tracer.Outcome, cause string, _ error) {
	s := v.session
	release, err := cores.acquire(ctx)
	if err != nil {
		s.record(cancelled)
		return tracer.Stopped, cancelled.Text, err
	}
	defer release()
	child, err := s.start(ctx)
	if err != nil {
		err = fmt.Errorf("starting the workflow's process: %w", err)
		return tracer.Stopped, err.Error(), err
	}
	v.child, v.began, v.entered, v.over = child, time.Now(), make(chan struct{}), make(chan struct{})
	v.firstRun, v.lastRun, v.asked = s.trace.Summary.Runs, tracer.NoRun, map[sim.Key]tracer.Event{}

	var watching sync.WaitGroup
	watching.Go(func() { v.watch(ctx) })
	v.given = v.job()
	_ = v.given.Write(child) // a child that died first says why in its output
	splitter := &wire.Splitter{Marker: v.given.Marker, Message: v.receive, Output: func(text []byte) error { return v.print(text, tracer.Event{}) }}
	_, err = io.Copy(stamper{v, splitter}, child)
	if v.stayed = errors.Is(err, errParted); !v.stayed {
		if err != nil {
			child.Kill()
		}
		<-child.Exited()
	}
	close(v.over)
	watching.Wait()
	if v.stayed && (v.verdict == nil || v.verdict.Code == tracer.CodeKilled && v.deadline == 0) {
		defer s.pool().keep(child, s.code.Program, v.leftBehind())
	} else {
		child.Close()
	}

	v.stamp()
	outcome, cause := v.conclude()
	s.elapsed += time.Since(v.began)
	v.spent.time += time.Since(v.began) - v.startUp
	if spare := s.spare(); spare != nil {
		spare.refill(s.code, s.spec.Dir)
	}
	return outcome, cause, v.failure
}

func (v *invocation) job() *wire.Job {
	s := v.session
	job := &wire.Job{
		Builtin: s.code.Builtin, Interrupt: s.code.interrupt, Once: s.spec.Durable, Seed: s.code.seed,
		Lines: s.spec.Lines, Stacks: s.spec.Stacks, Holders: s.spec.Holders, Recorded: s.trace.Len(),
		History: s.memo.history, Inbox: s.memo.state.Inbox, Ahead: s.memo.state.Ahead, Epoch: s.epoch,
		Input: s.memo.state.Input, Cancelled: s.memo.state.Cancelled, Results: s.spec.Results, Faults: s.traps.faults(),
		MaxResult: s.spec.Limits.Result,
		MaxStack:  int(min(s.spec.Limits.Memory/16, 1<<30)), // so that an overflow is named as one, and soon
	}
	if s.code.language() == "js" {
		job.Builtin, job.File, job.Source, job.Path = "", s.code.File, s.code.Source, s.code.Path
	}
	job.Runtime, job.Function = s.code.runtime, s.spec.Function
	job.Dir, job.Turns, job.Crashes = s.spec.Dir, s.turns, s.traps.crashSteps()
	s.rehearse(job)
	_, _ = rand.Read(job.Marker[:]) // it never fails
	job.Marker[0] = wire.MarkerStart
	return job
}

// A stamper notes the time of each read, which is the time of the events in it.
type stamper struct {
	invocation *invocation
	to         io.Writer
}

func (s stamper) Write(p []byte) (int, error) {
	v := s.invocation
	v.stamp()
	n, err := s.to.Write(p)
	// Waking the host costs the child more than a memo hit does, so in a flood
	// of them the host stays away from the pipe while a few gather.
	if v.replaying && v.spent.events > wire.Flood && len(p) < 4096 {
		pause(200 * time.Microsecond)
	}
	return n, err
}

func (v *invocation) stamp() {
	v.micros = int((v.session.elapsed + time.Since(v.began)).Microseconds())
}

func (v *invocation) record(e tracer.Event) {
	e.Micros = cmp.Or(e.Micros, v.micros)
	if v.session.spec.Stacks {
		e = v.framed(e)
	}
	v.session.record(e)
}

// end notes why the host is ending the child, unless it has a reason already.
func (v *invocation) end(verdict tracer.Event, failure error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.verdict == nil {
		v.verdict, v.failure = &verdict, failure
	}
}

// conclude records how the process ended.
func (v *invocation) conclude() (_ tracer.Outcome, cause string) {
	s := v.session
	if v.done != nil && v.failure == nil {
		v.verdict = nil // it had finished by the time that it was ended
	}
	report := ""
	if v.done == nil {
		report = v.output.takeReport()
	}
	v.output.flush(v.record, true)
	for _, saved := range v.untold {
		v.record(saved)
	}

	var outcome tracer.Outcome
	if v.done != nil && v.verdict == nil {
		outcome, cause = tracer.Outcome(v.done.State), v.done.Text
		s.wakeUp = wire.UnpackTime(v.done.Value)
	} else {
		parked, last := v.autopsy.examine(report, v.processState(), v.verdict)
		last.Run = v.lastRun
		for _, e := range append(parked, last) {
			v.record(e)
		}
		if outcome, cause = tracer.Crashed, last.Text; last.Kind == tracer.Stop {
			outcome = tracer.Stopped
		}
	}

	exit := tracer.Event{Kind: tracer.Exit, Run: v.lastRun, Process: v.child.ID(), State: tracer.State(v.processState())}
	if !s.spec.Durable && (outcome == tracer.Completed || outcome == tracer.Failed || s.code.isTrial() && v.done != nil) {
		s.lastExit = &exit
	} else {
		v.record(exit)
	}
	return outcome, cause
}

// processState says how the process ended or, if it stays, how it would have.
func (v *invocation) processState() string {
	switch {
	case v.stayed && v.done != nil:
		return "status 0"
	case v.stayed || v.child.Status() < 0:
		return killed
	}
	return fmt.Sprint("status ", v.child.Status())
}

// leftBehind is about how many goroutines the job has left in its process.
func (v *invocation) leftBehind() int {
	switch {
	case v.session.code.runtime == Node: // nobody reads its stacks, and a new Node costs much
		return 0
	case v.session.code.language() == "js" && v.done != nil:
		return 0
	case v.session.code.language() == "js":
		return 1
	case v.session.code.interrupt == NoInterrupt:
		return 1 + len(v.asked)
	}
	return 1 + v.misses
}
