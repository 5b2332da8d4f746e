package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"reentry/lessons"
	"reentry/tui"
	"reentry/tui/internal/output/plain"
	"reentry/tui/internal/screen"
)

func hasScreen() bool { return isScreen(os.Stdin) && isScreen(os.Stdout) }

func (a *app) motion() bool { return !a.noMotion && os.Getenv("REENTRY_MOTION") != "0" }

// onScreen gives the terminal to the app. Without a terminal, it suggests the
// commands to run instead. The course is nil if none of its code will run.
func (a *app) onScreen(ctx context.Context, c *lessons.Course, show func(tui.App) error, instead ...string) error {
	if !hasScreen() {
		message := "this needs a terminal. Without one, try:"
		for _, command := range instead {
			if message += "\n  reentry " + command; a.pack != "" {
				message += " --pack " + shellWord(a.pack)
			}
		}
		return errors.New(message)
	}
	if c != nil {
		if err := a.consent(ctx, c); err != nil {
			return err
		}
	}
	var exitMessages []string
	err := show(tui.App{
		Course: c, Runner: a.runner(),
		Look:     screen.Look{Chosen: a.theme, NoColor: os.Getenv("NO_COLOR") != "", ASCII: a.ascii, Motion: a.motion()},
		Farewell: func(message string) { exitMessages = append(exitMessages, message) },
	})
	for _, message := range exitMessages {
		complain(message)
	}
	return err
}

func (a *app) learn(cmd *cobra.Command, args []string) error {
	c, err := a.ownCourse()
	if err != nil {
		return err
	}
	first, err := lessonNamed(cmd, c, args)
	if err != nil {
		return err
	}
	if a.plain {
		a.warn(c)
		width, _, _ := term.GetSize(os.Stdout.Fd()) // 0 through a pipe, which leaves prose unwrapped
		console := plain.Console{
			In: os.Stdin, Out: os.Stdout, Width: min(width, pageWidth), Echo: !term.IsTerminal(os.Stdin.Fd()), ASCII: a.ascii,
		}
		return plain.Learn(cmd.Context(), console, c, first, a.runner())
	}
	return a.onScreen(cmd.Context(), c, func(ui tui.App) error { return ui.Learn(cmd.Context(), first) },
		"--plain", "list", "run "+cmp.Or(first, c.Lessons[0]).ID)
}
