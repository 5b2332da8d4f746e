package screen

import (
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
)

// Work is the lifetime of all that the screens do in the background.
type Work struct {
	ctx    context.Context
	cancel context.CancelFunc

	running sync.RWMutex // each task holds a read lock, so Stop can wait for all of them
}

// NewWork returns a Work that lasts until ctx ends or it is stopped.
func NewWork(ctx context.Context) *Work {
	ctx, cancel := context.WithCancel(ctx)
	return &Work{ctx: ctx, cancel: cancel}
}

// Stop cancels every task and waits for it, so that no child process or scratch
// folder outlives the program.
func (w *Work) Stop() {
	w.cancel()
	w.running.Lock()
	defer w.running.Unlock()
}

// Go runs f in the background, and makes Stop wait for it. It is for cleaning
// up, and must be called before Stop.
func (w *Work) Go(f func()) {
	w.running.RLock()
	go func() {
		defer w.running.RUnlock()
		f()
	}()
}

// A Task is a job that a screen runs in the background, of which only the
// newest counts. The zero Task is idle.
type Task[T any] struct{ current *job }

type job struct{ cancel context.CancelFunc }

// A Result is what a [Task] returned.
type Result[T any] struct {
	Value T
	Err   error
}

type resultMsg[T any] struct {
	job    *job
	result Result[T]
}

// Start cancels the previous job, and returns the command that runs do. The
// context ends when do returns.
func (t *Task[T]) Start(w *Work, do func(context.Context) (T, error)) tea.Cmd {
	t.Cancel()
	ctx, cancel := context.WithCancel(w.ctx)
	started := &job{cancel}
	t.current = started
	return func() tea.Msg {
		defer cancel()
		w.running.RLock()
		defer w.running.RUnlock()
		if w.ctx.Err() != nil {
			return nil
		}
		value, err := do(ctx)
		return resultMsg[T]{started, Result[T]{value, err}}
	}
}

// After starts a job that only lets time pass.
func (t *Task[T]) After(w *Work, d time.Duration) tea.Cmd {
	return t.Start(w, func(ctx context.Context) (none T, _ error) {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
		return none, ctx.Err()
	})
}

// Finished reports whether msg is the result of the newest job, and returns it.
func (t *Task[T]) Finished(msg tea.Msg) (Result[T], bool) {
	done, ok := msg.(resultMsg[T])
	if !ok || done.job != t.current {
		return Result[T]{}, false
	}
	t.current = nil
	return done.result, true
}

// Running reports whether a result is still to come.
func (t *Task[T]) Running() bool { return t.current != nil }

// Cancel ends the job, whose result is then ignored.
func (t *Task[T]) Cancel() {
	if t.current != nil {
		t.current.cancel()
		t.current = nil
	}
}
