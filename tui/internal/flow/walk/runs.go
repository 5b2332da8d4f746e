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
	runner     runner.Runner
	executions sync.Map // of *execution, by the Key of a scenario without its actions
}

// An execution is the session of one workflow, and the actions done in it.
type execution struct {
	mu      sync.Mutex
	session *lab.Session
	done    lessons.Scenario
}

// NewRuns returns a Runs, which must be closed.
func NewRuns(r runner.Runner) *Runs { return &Runs{runner: r} }

// Timeline executes a scenario. A scenario with no actions is only built.
func (r *Runs) Timeline(ctx context.Context, s lessons.Scenario) (*timeline.Timeline, error) {
	actions, err := runner.Actions(s.Actions)
	if err != nil {
		return nil, err
	}
	bare := s
	bare.Actions = nil
	stored, _ := r.executions.LoadOrStore(bare.Key(), &execution{})
	e := stored.(*execution)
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
func (r *Runs) Close() (err error) {
	for _, stored := range r.executions.Range {
		e := stored.(*execution)
		e.mu.Lock()
		err = errors.Join(err, e.close())
		e.mu.Unlock()
	}
	return err
}

func (e *execution) close() (err error) {
	if e.session != nil {
		err = e.session.Close()
	}
	e.session, e.done = nil, lessons.Scenario{}
	return err
}

// Timelines adapts a runner that makes each run from its start, for [Walk.Run].
func Timelines(run lessons.Runner) func(context.Context, lessons.Scenario) (*timeline.Timeline, error) {
	return func(ctx context.Context, s lessons.Scenario) (*timeline.Timeline, error) {
		t, err := run(ctx, s)
		if err != nil {
			return nil, err
		}
		return timeline.New(t), nil
	}
}
