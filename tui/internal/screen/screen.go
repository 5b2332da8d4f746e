// Package screen is what every screen of the interactive app has in common:
// the [Screen] interface, the [Stack] that shows one, background tasks, and the
// header, footer, menus and overlays.
package screen

import (
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/view/theme"
)

// A Canvas is what a screen draws on. Every call is given the current one, so
// no screen has to keep up with resizes or changes of theme.
type Canvas struct {
	Theme         theme.Theme
	Width, Height int
	Covered       bool // another screen is on top; only an Observer is told
	Motion        bool // things may be animated
}

// Rows returns c with another height.
func (c Canvas) Rows(height int) Canvas {
	c.Height = max(height, 0)
	return c
}

// A Screen fills the terminal.
//
// Keys that have no [Command], the mouse and pastes reach only the top screen of the [Stack].
// Every other message reaches all of them, so that a covered screen still gets what it asked for.
type Screen interface {
	Init() tea.Cmd
	Update(c Canvas, msg tea.Msg) Next
	View(c Canvas) string
	// Keys says what a press would do, and makes the help. A key that is enabled
	// here also wins over the stack's own meaning of it.
	Keys(c Canvas, press tea.KeyPressMsg) []KeyGroup
}

// An InputMsg reaches every screen just before a key, a click or the wheel does,
// whichever screen that is for, so that any motion can end first.
type InputMsg struct{}

// A Typist is a screen that takes text. While it is typing it gets every key
// but ctrl+c.
type Typist interface{ Typing() bool }

// An Observer is a screen that is called after every message, whichever screen or action handled it.
type Observer interface{ Observe(c Canvas) tea.Cmd }

// A QuitConfirmer is a screen that a single key must not close. While it is the first of the
// [Stack], q asks its question, whichever screen is on top.
type QuitConfirmer interface {
	AskToQuit() (title, message string)
}

// A Closer is a screen with something to release when it leaves the stack.
// Close must not block: [Work.Go] takes what is slow.
type Closer interface{ Close() }

// Next is what follows an update. The zero Next is nothing. A change of screen
// takes effect at once, unlike a command, so that keys typed ahead reach the
// screen that they were meant for. Only the top screen can make one.
type Next struct {
	cmd    tea.Cmd
	pop    bool
	answer tea.Msg
	push   Screen
}

// Do runs commands.
func Do(cmds ...tea.Cmd) Next { return Next{cmd: tea.Batch(cmds...)} }

// Push opens s over the top screen.
func Push(s Screen) Next { return Next{push: s} }

// Replace closes the top screen and opens s in its place.
func Replace(s Screen) Next { return Next{pop: true, push: s} }

// Pop closes the top screen. It performs an answer that is an [Action], and gives any other
// to the screen beneath. Closing the last screen ends the program.
func Pop(answer tea.Msg) Next { return Next{pop: true, answer: answer} }

// And returns n with one more command.
func (n Next) And(cmd tea.Cmd) Next {
	n.cmd = tea.Batch(n.cmd, cmd)
	return n
}

// An Action is what a key, a choice from a menu or the end of a [Task] does. It may return what
// follows, a command to run, or a screen to open.
type Action interface {
	func() | func() Next | func() tea.Cmd | func() Screen
}

// Perform calls msg if it is an [Action], and reports whether it was.
func Perform(msg tea.Msg) (next Next, performed bool) {
	switch action := msg.(type) {
	case func():
		action()
	case func() Next:
		next = action()
	case func() tea.Cmd:
		next = Do(action())
	case func() Screen:
		next = Push(action())
	default:
		return next, false
	}
	return next, true
}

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
