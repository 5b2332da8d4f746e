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
type Task struct{ current *job }

type job struct {
	task   *Task
	cancel context.CancelFunc
	result tea.Msg
}

// Start cancels the previous job, and returns the command that runs do. The context ends when do
// returns. Its result is usually an [Action], which the [Stack] performs unless the job was cancelled.
func (t *Task) Start(w *Work, do func(context.Context) tea.Msg) tea.Cmd {
	t.Cancel()
	ctx, cancel := context.WithCancel(w.ctx)
	started := &job{task: t, cancel: cancel}
	t.current = started
	return func() tea.Msg {
		defer cancel()
		w.running.RLock()
		defer w.running.RUnlock()
		if w.ctx.Err() == nil {
			started.result = do(ctx)
		}
		if w.ctx.Err() != nil {
			return nil // the program is ending
		}
		return started
	}
}

// After starts a job that lets time pass, and then runs a command.
func (t *Task) After(w *Work, d time.Duration, then func() tea.Cmd) tea.Cmd {
	return t.Start(w, func(ctx context.Context) tea.Msg {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
		return then
	})
}

// Running reports whether a result is still to come.
func (t *Task) Running() bool { return t.current != nil }

// Cancel ends the job, whose result is then ignored.
func (t *Task) Cancel() {
	if t.current != nil {
		t.current.cancel()
		t.current = nil
	}
}
