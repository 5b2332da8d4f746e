package screen

import (
	"context"
	"errors"
	"os/signal"
	"syscall"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// Run shows the screens that open returns, the last on top, until the user quits
// or ctx ends. By the time it returns the terminal is restored, every screen is
// closed, and all their work has ended.
func Run(ctx context.Context, look Look, open func(*Work) ([]Screen, error)) error {
	// A closed terminal is a way to quit too, and unsaved work is kept on the way out.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	work := NewWork(ctx)
	defer work.Stop()
	screens, err := open(work)
	if err != nil {
		return err
	}
	stack := NewStack(look, screens...)
	defer stack.Close()

	// Quitting, unlike tea.WithContext, lets the renderer finish its last frame.
	program := tea.NewProgram(&backlog{Model: stack})
	defer context.AfterFunc(ctx, program.Quit)()
	if _, err := program.Run(); !errors.Is(err, tea.ErrInterrupted) {
		return err
	}
	return nil
}

// A backlog reads input as fast as it comes, and passes it on as fast as the
// screens take it. bubbletea reads a key only once the last has been drawn, so
// Ctrl+C would otherwise wait its turn behind all of them.
type backlog struct {
	tea.Model
	waiting []tea.Msg
	reading bool      // input is being gathered, until a turnMsg
	view    *tea.View // nil if the screens may have changed
}

type turnMsg struct{}

// Update implements [tea.Model].
func (b *backlog) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg.(type) {
	case tea.KeyPressMsg, tea.MouseMsg, tea.PasteMsg:
		if press, ok := msg.(tea.KeyPressMsg); ok && key.Matches(press, interruptKey) {
			b.catchUp(100 * time.Millisecond) // so that what was typed just before is kept
			return b, tea.Quit
		}
		if b.waiting = append(b.waiting, msg); b.reading {
			return b, nil
		}
	case turnMsg:
	default:
		return b, b.handle(msg)
	}
	if b.reading = len(b.waiting) > 0; !b.reading {
		return b, nil
	}
	return b, tea.Batch(b.catchUp(0), tea.Tick(time.Millisecond, func(time.Time) tea.Msg { return turnMsg{} }))
}

// catchUp passes on the oldest input, and then more until the given time is up.
func (b *backlog) catchUp(most time.Duration) tea.Cmd {
	var cmds []tea.Cmd
	for began := time.Now(); len(b.waiting) > 0 && (len(cmds) == 0 || time.Since(began) < most); b.waiting = b.waiting[1:] {
		cmds = append(cmds, b.handle(b.waiting[0]))
	}
	return tea.Batch(cmds...)
}

func (b *backlog) handle(msg tea.Msg) (cmd tea.Cmd) {
	b.Model, cmd = b.Model.Update(msg)
	b.view = nil
	return cmd
}

// View implements [tea.Model].
func (b *backlog) View() tea.View {
	if b.view == nil {
		b.view = new(b.Model.View())
	}
	return *b.view
}
