package walk

import (
	"context"
	"errors"
	"sync"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/view/timeline"
)

// Runs runs a lesson's scenarios. A scenario that only adds actions to an earlier
// one continues in the same session, so the trace grows and its earlier events
// do not change. It is safe for concurrent use.
type Runs struct {
	runner runner.Runner

	mu         sync.Mutex
	executions map[string]*execution // by the Key of a scenario without its actions
}

// An execution is the session of one workflow, and the actions done in it.
type execution struct {
	mu      sync.Mutex
	session *lab.Session
	done    lessons.Scenario
}

// NewRuns returns a Runs, which must be closed.
func NewRuns(r runner.Runner) *Runs { return &Runs{runner: r, executions: map[string]*execution{}} }

// Timeline executes a scenario. A scenario with no actions is only built.
func (r *Runs) Timeline(ctx context.Context, s lessons.Scenario) (*timeline.Timeline, error) {
	actions, err := runner.Actions(s.Actions)
	if err != nil {
		return nil, err
	}
	e := r.execution(s)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.session == nil || !s.Continues(e.done) {
		if err := e.close(); err != nil {
			return nil, err
		}
		if e.session, err = r.runner.Open(ctx, s); err != nil {
			return nil, err
		}
	}
	for _, action := range actions[len(e.done.Actions):] {
		if err := e.session.Do(ctx, action); err != nil {
			return nil, errors.Join(err, e.close())
		}
	}
	e.done = s
	return timeline.New(e.session.Trace()), nil
}

// Close ends every session. It waits for runs that are in progress, so cancel
// those first.
func (r *Runs) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var errs []error
	for _, e := range r.executions {
		e.mu.Lock()
		errs = append(errs, e.close())
		e.mu.Unlock()
	}
	return errors.Join(errs...)
}

func (r *Runs) execution(s lessons.Scenario) *execution {
	s.Actions = nil
	r.mu.Lock()
	defer r.mu.Unlock()
	key := s.Key()
	if r.executions[key] == nil {
		r.executions[key] = &execution{}
	}
	return r.executions[key]
}

func (e *execution) close() error {
	session := e.session
	e.session, e.done = nil, lessons.Scenario{}
	if session == nil {
		return nil
	}
	return session.Close()
}
