package cli

import (
	"os"

	"github.com/spf13/cobra"

	"reentry/tui/internal/output/browser/wasm"
)

func (a *app) browserEngineCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "browser-engine",
		Short:  "Print the browser engine, for a release archive",
		Hidden: true,
		Args:   takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			script, err := wasm.Script(cmd.Context(), a.home)
			if err == nil {
				_, err = os.Stdout.Write(script)
			}
			return err
		},
	}
}

func (a *app) checkBrowserEngine() diagnosis {
	path, err := wasm.Path(a.home)
	if err != nil {
		return found(limited, "For exercises on the site and in the room, %v.", err)
	}
	if path == "" {
		return found(limited, "The browser engine is not built yet. The first export --site or present --room builds it.")
	}
	return found(working, "The engine for the site and the room is in %s", path)
}
