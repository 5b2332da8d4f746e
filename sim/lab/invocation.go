package lab

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"reentry/sim"
	"reentry/sim/internal/observe/census"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// An invocation is one job given to a child, from its start to its end.
type invocation struct {
	session  *Session
	deadline time.Duration // zero for none
	used     *usage

	child      Child
	nodeID     atomic.Int64 // the process ID of the Node that the child started, if any
	given      *wire.Job
	began      time.Time
	startUp    time.Duration
	micros     int // when the latest bytes were read
	firstRun   int // the number in the trace of the child's run 0
	lastRun    int
	entered    chan struct{} // closed at the first run
	files      census.Files
	over       chan struct{} // closed when the job ends
	reused     bool          // the child is still alive, and can take another job
	misses     int
	output     output
	analyzer   crashAnalyzer
	asked      map[sim.Key]tracer.Event // the last miss of each step that is not saved
	unreported []tracer.Event           // steps that are saved, but whose event the child has not sent yet
	done       *tracer.Event
	result     tracer.JSON // what a JavaScript workflow returned

	replaying bool // the last message was a memo hit or came from a finalizer

	progressed atomic.Int64 // the time in microseconds of the last [IsProgress] event; 0 outside a run

	mu         sync.Mutex
	stopReason *tracer.Event // why the parent ended the child
	failure    error
}

// killed is the state of a child that did not exit by itself.
const killed = "killed"

// errEnded stops reading from a child that the parent has decided to end.
var errEnded = errors.New("the child was ended")

// errJobDone stops reading from a child that has finished its job and can be reused.
var errJobDone = errors.New("the job is over")

// run returns no outcome if the workflow needs another invocation.
func (v *invocation) run(ctx context.Context) (_ tracer.Outcome, cause string, _ error) {
	s := v.session
	if err := cores.Acquire(ctx, 1); err != nil {
		s.record(canceledEvent)
		return tracer.Stopped, canceledEvent.Text, err
	}
	defer cores.Release(1)
	child, err := s.start(ctx)
	if err != nil {
		err = fmt.Errorf("starting the workflow's process: %w", err)
		return tracer.Stopped, err.Error(), err
	}
	v.child, v.began, v.entered, v.over = child, time.Now(), make(chan struct{}), make(chan struct{})
	v.firstRun, v.lastRun, v.asked = s.trace.Summary.Runs, tracer.NoRun, map[sim.Key]tracer.Event{}
	v.analyzer = crashAnalyzer{runs: map[int]int{}, parkedAt: map[int]int{}, missedAt: map[int]int{}}

	var watching sync.WaitGroup
	watching.Go(func() { v.watch(ctx) })
	v.given = v.job()
	_ = v.given.Write(child) // if the child has already died, its output gives the reason
	err = v.read()
	if v.reused = errors.Is(err, errJobDone); !v.reused {
		if err != io.EOF {
			child.Kill()
		}
		<-child.Exited()
	}
	close(v.over)
	watching.Wait()
	if v.reused && (v.stopReason == nil || v.stopReason.Code == tracer.CodeRefused || v.stopReason.Code == tracer.CodeKilled && v.deadline == 0) {
		defer s.pool().keep(child, s.code.kind(), v.leaked())
	} else {
		child.Close()
	}

	v.stamp()
	outcome, cause := v.conclude()
	s.elapsed += time.Since(v.began)
	v.used.time += time.Since(v.began) - v.startUp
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
		History: slices.Concat(s.memo.saves, s.memo.effects), State: s.memo.state, Epoch: s.epoch, Results: s.spec.Results, Faults: s.traps.faults(),
		MaxResult: s.spec.Limits.Result,
		MaxStack:  int(min(s.spec.Limits.Memory/16, 1<<30)), // so that a stack overflow happens before the memory limit
	}
	if s.code.language() == "js" {
		job.Builtin, job.File, job.Source, job.Path = "", s.code.File, s.code.Source, s.code.Path
	}
	job.Runtime, job.Function = s.code.runtime, s.spec.Function
	job.Dir, job.Turns, job.Crashes = s.spec.Dir, s.turns, s.traps.crashSteps()
	s.simulate(job)
	_, _ = rand.Read(job.Marker[:]) // it never fails
	job.Marker[0] = wire.MarkerStart
	return job
}

// read handles all that the child writes, and returns why it stopped.
func (v *invocation) read() error {
	splitter := &wire.Splitter{Marker: v.given.Marker, Message: v.receive, Output: func(text []byte) error { return v.print(text, tracer.Event{}) }}
	for buffer := make([]byte, 32<<10); ; {
		n, readErr := v.child.Read(buffer)
		v.stamp()
		if _, err := splitter.Write(buffer[:n]); err != nil || readErr != nil {
			return cmp.Or(err, readErr)
		}
		// Waking the parent costs the child more than a memo hit does. So when many hits arrive, the parent pauses
		// briefly, and then reads several from the pipe at once.
		if v.replaying && v.used.events > wire.Flood && n < 4096 {
			pause(200 * time.Microsecond)
		}
	}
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

// end records why the parent is ending the child. The first reason wins.
func (v *invocation) end(stopReason tracer.Event, failure error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.stopReason == nil {
		v.stopReason, v.failure = &stopReason, failure
	}
}

// conclude records how the process ended.
func (v *invocation) conclude() (_ tracer.Outcome, cause string) {
	s := v.session
	if v.done != nil && v.failure == nil {
		v.stopReason = nil // it finished before it could be ended
	}
	report := ""
	if v.done == nil {
		report = v.output.takeReport()
	}
	v.output.endPartial()
	v.output.flush(v.record, 0)
	for _, saved := range v.unreported {
		v.record(saved)
	}

	var outcome tracer.Outcome
	if v.done != nil && v.stopReason == nil {
		outcome, cause = tracer.Outcome(v.done.State), v.done.Text
		s.wakeUp = wire.UnpackTime(v.done.Value)
	} else {
		parked, last := v.analyzer.explain(report, v.processState(), v.stopReason)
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

// processState describes how the child exited. For a reused child, it describes how it would have exited.
func (v *invocation) processState() string {
	switch {
	case v.reused && v.done != nil:
		return "status 0"
	case v.reused || v.child.Status() < 0:
		return killed
	}
	return fmt.Sprint("status ", v.child.Status())
}

// leaked estimates how many goroutines the job has left in its process.
func (v *invocation) leaked() int {
	switch code := v.session.code; {
	case code.runtime == Node, code.runtime == Goja && v.done != nil: // Node's stacks are never read, and starting it is slow
		return 0
	case code.runtime == Goja:
		return 1
	case code.interrupt == NoInterrupt:
		return 1 + len(v.asked)
	}
	return 1 + v.misses
}

// framed parses an event's Go stack dump into frames, and notes the files that its frames are in.
func (v *invocation) framed(e tracer.Event) tracer.Event {
	s := v.session
	if e.Stack != "" && v.files.Program != "" && (s.trace.Len() < wire.MostFramed || e.Kind != tracer.Parked) {
		e = wire.WithFrames(e, v.files.FramesIn(e.Stack))
	}
	for _, frame := range e.Frames() {
		if _, named := s.sourced[frame.File]; !named {
			s.sourced[frame.File] = false
		}
	}
	return e
}

// recordSources records the text of each engine file that a frame has named for the first time.
func (s *Session) recordSources() {
	for _, file := range slices.Sorted(maps.Keys(s.sourced)) {
		if s.sourced[file] || s.lab.Engine == nil {
			continue
		}
		s.sourced[file] = true
		if text, err := fs.ReadFile(s.lab.Engine, file); err == nil { // or it is not the engine's
			s.record(tracer.Event{Kind: tracer.Source, Run: tracer.NoRun, Text: file, Value: string(text)})
		}
	}
}
