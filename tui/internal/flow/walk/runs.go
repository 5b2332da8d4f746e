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

// Runs runs a lesson's scenarios. One that only adds actions to the last of its
// kind goes on in the same session, so the trace grows and what was on the
// screen stays as it was. It is safe for concurrent use.
type Runs struct {
	runner runner.Runner

	mu    sync.Mutex
	lines map[string]*line // by the Key of a scenario without its actions
}

// A line is the session of one workflow, and how far it has got.
type line struct {
	mu      sync.Mutex
	session *lab.Session
	done    lessons.Scenario
}

// NewRuns returns a Runs, which must be closed.
func NewRuns(r runner.Runner) *Runs { return &Runs{runner: r, lines: map[string]*line{}} }

// Timeline runs a scenario for real. One with no actions is only built.
func (r *Runs) Timeline(ctx context.Context, s lessons.Scenario) (*timeline.Timeline, error) {
	actions, err := runner.Actions(s.Actions)
	if err != nil {
		return nil, err
	}
	l := r.line(s)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.session == nil || !s.Continues(l.done) {
		if err := l.close(); err != nil {
			return nil, err
		}
		if l.session, err = r.runner.Begin(ctx, s); err != nil {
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

// Close ends every session. It waits for runs that are under way, so cancel
// those first.
func (r *Runs) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var errs []error
	for _, l := range r.lines {
		l.mu.Lock()
		errs = append(errs, l.close())
		l.mu.Unlock()
	}
	return errors.Join(errs...)
}

func (r *Runs) line(s lessons.Scenario) *line {
	s.Actions = nil
	r.mu.Lock()
	defer r.mu.Unlock()
	key := s.Key()
	if r.lines[key] == nil {
		r.lines[key] = &line{}
	}
	return r.lines[key]
}

func (l *line) close() error {
	session := l.session
	l.session, l.done = nil, lessons.Scenario{}
	if session == nil {
		return nil
	}
	return session.Close()
}
