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
	l := r.execution(s)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.session == nil || !s.Continues(l.done) {
		if err := l.close(); err != nil {
			return nil, err
		}
		if l.session, err = r.runner.Open(ctx, s); err != nil {
			return nil, err
		}
	}
	for _, action := range actions[len(l.done.Actions):] {
		if err := l.session.Do(ctx, action); err != nil {
			return nil, errors.Join(err, l.close())
		}
	}
	l.done = s
	return timeline.New(l.session.Trace()), nil
}

// Close ends every session. It waits for runs that are in progress, so cancel
// those first.
func (r *Runs) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var errs []error
	for _, l := range r.executions {
		l.mu.Lock()
		errs = append(errs, l.close())
		l.mu.Unlock()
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

func (l *execution) close() error {
	session := l.session
	l.session, l.done = nil, lessons.Scenario{}
	if session == nil {
		return nil
	}
	return session.Close()
}
