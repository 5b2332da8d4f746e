package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"reentry/tui"
)

func (a *app) playCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "play [FILE|EXERCISE]",
		Short: "Edit a workflow beside its trace",
		Long: `Open a Go or JavaScript file beside its trace, and run it again at every save,
from this editor or any other. A file that doesn't exist yet is created from
starter code. It runs in this folder, with your permissions and no sandbox.`,
		Example: `  reentry play
  reentry play order.go
  reentry play gc/leak --language js`,
		Args:              takes(0, 1),
		ValidArgsFunction: a.completeOrFile(exerciseIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, name := cmd.Context(), strings.Join(args, "")
			if a.language != "" && isProgramFile(name) {
				return usagef("--language is for an exercise or the starter: a file's name gives its language, as in reentry play order.js")
			}
			language := languageFlag{a.language}
			c, err := a.ownCourse()
			if err != nil {
				return err
			}
			if a.home == "" && !isProgramFile(name) {
				return errNoHome
			}
			e, unknown := c.Exercise(name)
			switch {
			case unknown == nil && (a.input != nil || len(a.results) > 0):
				return usagef("an exercise is checked with its own input and steps, so it takes no --input or --result")
			case unknown == nil && language.Language != "":
				if e, err = language.version(e); err != nil {
					return err
				}
				return a.onScreen(ctx, c, func(ui tui.App) error { return ui.Exercise(ctx, e, true) }, "check "+e.ID+" --language "+string(language.Language))
			case unknown == nil:
				return a.onScreen(ctx, c, func(ui tui.App) error { return ui.Exercise(ctx, e, false) }, "check "+e.ID)
			case name != "" && !isProgramFile(name) && !exists(name):
				return unknown
			}
			return a.onScreen(ctx, c, func(ui tui.App) error { return ui.Play(ctx, name) }, "run "+shellWord(cmp.Or(name, "FILE")))
		},
	}
	a.addLanguageFlag(cmd, languageUsage)
	a.addValueFlags(cmd)
	a.addLimitFlags(cmd)
	return cmd
}
