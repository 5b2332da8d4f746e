package screen

import (
	"context"
	"errors"
	"os/signal"
	"syscall"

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
