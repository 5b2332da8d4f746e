package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"reentry/tracer"
	"reentry/tui"
)

func (a *app) viewCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "view TRACE",
		Short: "Step through a saved trace",
		Long: `Step through a trace that reentry run --json saved. Nothing is run. Without a
terminal, the trace is printed as reentry run prints it.`,
		Example: `  reentry run gc --json > gc.jsonl
  reentry view gc.jsonl`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := readTrace(args[0])
			if err != nil {
				return err
			}
			if !hasScreen() {
				return printTrace(t, false, false)
			}
			return a.onScreen(cmd.Context(), nil, func(ui tui.App) error { return ui.View(cmd.Context(), filepath.Base(args[0]), t) })
		},
	}
}

func readTrace(path string) (*tracer.Trace, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not a trace", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	defer showWait("Reading " + filepath.Base(path))()
	t, err := tracer.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}
