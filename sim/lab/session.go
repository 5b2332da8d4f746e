package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"reentry/sim"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A Session is one workflow's life: a memo, a clock, and a trace that grows
// with each action. Its methods may be called from any goroutine.
type Session struct {
	lab     Lab
	spec    Spec
	closing context.Context
	close   context.CancelFunc

	acting   sync.Mutex // held by Do and Close; it guards what follows
	code     executable
	memo     *memo
	scratch  string
	epoch    time.Time     // where the clock began, unless it is the real one
	elapsed  time.Duration // of running, in earlier processes
	lastExit *tracer.Event // held back while the trace could end with the workflow's own end
	checker  replay.Checker

	mu    sync.Mutex
	trace tracer.Trace
}

// Run opens a session, does the actions, and returns its trace. With no action
// it runs the workflow. If an action fails, the trace so far comes with the error.
func (l Lab) Run(ctx context.Context, spec Spec, actions ...Action) (*tracer.Trace, error) {
	s, err := l.Open(ctx, spec)
	if err != nil {
		return nil, err
	}
	if len(actions) == 0 {
		actions = []Action{{}}
	}
	for _, action := range actions {
		if err = s.Do(ctx, action); err != nil {
			break
		}
	}
	return s.Trace(), errors.Join(err, s.Close())
}

// Open builds the program if it has to, and opens its memo. It runs nothing.
// A program that does not compile gives a [*CompileError].
func (l Lab) Open(ctx context.Context, spec Spec) (_ *Session, err error) {
	spec.Limits, spec.Durable = spec.Limits.orDefaults(), spec.Durable || spec.DB != ""
	s := &Session{lab: l, spec: spec}
	s.closing, s.close = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			_ = s.Close() // err says more
		}
	}()
	if s.code, err = l.prepare(ctx, spec.Program, spec.Interrupt); err != nil {
		return nil, err
	}
	if err = s.makeRoom(); err != nil {
		return nil, err
	}
	if s.memo, err = openMemo(s.spec.DB); err != nil {
		return nil, err
	}
	if !spec.RealTime {
		s.epoch = time.Now().Truncate(time.Second)
	}
	s.trace.Header = tracer.Header{
		Go: runtime.Version(), Language: s.code.language(), Interrupt: s.code.interrupt,
		File: s.code.File, Source: s.code.Source,
	}
	for _, loaded := range s.memo.loaded {
		s.record(loaded)
	}
	return s, nil
}

// makeRoom gives the session the scratch folder and memo file that it was not given.
func (s *Session) makeRoom() (err error) {
	needsDB := s.spec.Durable && s.spec.DB == ""
	if s.spec.Dir != "" && !needsDB {
		return nil
	}
	if s.scratch, err = os.MkdirTemp("", "reentry-run-"); err != nil {
		return err
	}
	if needsDB {
		s.spec.DB = filepath.Join(s.scratch, "memo.db")
	}
	if s.spec.Dir == "" {
		s.spec.Dir = filepath.Join(s.scratch, "work")
		return os.Mkdir(s.spec.Dir, 0o700)
	}
	return nil
}

// Do acts, and then runs the workflow as far as it goes. However the workflow
// ends, that is the trace's outcome. An error is the lab's own: it could not
// build, start or save, or ctx ended.
func (s *Session) Do(ctx context.Context, a Action) error {
	s.acting.Lock()
	defer s.acting.Unlock()
	if s.closing.Err() != nil {
		return errors.New("the session is closed")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.closing, cancel)()

	if err := s.act(ctx, a); err != nil {
		return err
	}
	s.checker.Hope()
	spent := &spending{}
	for {
		v := &invocation{session: s, action: &a, spent: spent}
		outcome, cause, err := v.run(ctx)
		if outcome != "" {
			if a.step != "" && !a.reached && err == nil {
				s.record(tracer.Event{
					Kind: tracer.Warning, Code: "unreached", Run: tracer.NoRun, Step: a.step,
					Text: fmt.Sprintf("The action %q did nothing, for no step %q was due to run. Check the step's ID.", a, a.step),
				})
			}
			if outcome == tracer.Completed || outcome == tracer.Failed {
				if orphaned := s.checker.Ended(); orphaned != nil {
					s.record(*orphaned)
				}
			}
			s.mu.Lock()
			s.trace.Summary.Outcome, s.trace.Summary.Cause = outcome, cause
			s.mu.Unlock()
			return err
		}
	}
}

// act does what comes before the workflow is run.
func (s *Session) act(ctx context.Context, a Action) (err error) {
	event := tracer.Event{Run: tracer.NoRun}
	switch {
	case a.deploy != nil:
		event.Kind, err = tracer.Deploy, s.deploy(ctx, *a.deploy)
		event.Text, event.Value = s.code.File, s.code.Source
	case a.advance != 0:
		event.Kind, event.Value, err = tracer.Clock, a.advance.String(), s.memo.advance(a.advance)
	case a.event != "":
		event.Kind, event.Step, event.Value = tracer.Signal, a.event, tracer.Preview(a.payload)
		err = s.memo.send(sim.Signal{Name: a.event, Value: a.payload, At: s.memo.now(s.epoch)}, s.spec.Limits.Result)
	}
	if err != nil {
		return err
	}
	if s.lastExit != nil {
		s.record(*s.lastExit)
		s.lastExit = nil
	}
	s.record(event) // a trace passes over an event of no kind
	return nil
}

func (s *Session) deploy(ctx context.Context, p Program) error {
	if p.language() != s.code.language() {
		return errors.New("a deploy cannot change the workflow's language")
	}
	code, err := s.lab.prepare(ctx, p, s.code.interrupt)
	if err != nil {
		return err
	}
	s.code.release()
	s.code = code
	return nil
}

func (s *Session) record(e tracer.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.Micros == 0 {
		e.Micros = int(s.elapsed.Microseconds())
	}
	s.trace.Append(e)
	if warning := s.checker.Check(e); warning != nil {
		warning.Micros = e.Micros
		s.trace.Append(*warning)
	}
}

// Trace returns the trace so far. Later actions leave it as it is.
func (s *Session) Trace() *tracer.Trace {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.trace.Clone()
}

// Close ends any action, closes the memo and removes what was scratch.
func (s *Session) Close() (err error) {
	s.close()
	s.acting.Lock()
	defer s.acting.Unlock()
	if s.code.release != nil {
		s.code.release()
	}
	if s.memo != nil {
		err = s.memo.close()
	}
	if s.scratch != "" {
		_ = os.RemoveAll(s.scratch) // what a workflow made there and we cannot remove is no failure of its run
	}
	s.code.release, s.memo, s.scratch = nil, nil, ""
	return err
}
