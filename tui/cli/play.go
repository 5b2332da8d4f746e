package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"reentry/tui"
)

func (a *app) playCommand() *cobra.Command {
	var language languageFlag
	cmd := &cobra.Command{
		Use:   "play [FILE|EXERCISE]",
		Short: "Edit a workflow beside its trace",
		Long: `Open a Go or JavaScript file beside its trace, and run it again at every save,
from this editor or any other. A file that is not there yet is made from a
starter. It runs as you, in this folder, with no sandbox.`,
		Example: `  reentry play
  reentry play order.go
  reentry play gc/leak --language js`,
		Args:              takes(0, 1),
		ValidArgsFunction: a.completeOrFile(exerciseIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, name := cmd.Context(), strings.Join(args, "")
			c, err := a.course()
			if err != nil {
				return err
			}
			if a.home == "" && !isProgramFile(name) {
				return errNoHome
			}
			e, unknown := c.Exercise(name)
			switch {
			case unknown == nil && (a.input != nil || len(a.results) > 0):
				return usagef("an exercise is judged on its own input and steps, so it takes no --input or --result")
			case unknown == nil && language.Language != "":
				if e, err = language.version(e); err != nil {
					return err
				}
				return a.onScreen(ctx, c, func(ui tui.App) error { return ui.ExerciseVersion(ctx, e) }, "check "+e.ID+" --language "+language.String())
			case unknown == nil:
				return a.onScreen(ctx, c, func(ui tui.App) error { return ui.Exercise(ctx, e) }, "check "+e.ID)
			case name != "" && !isProgramFile(name) && !exists(name):
				return unknown
			case language.Language != "":
				return usagef("--language is for an exercise: a file's name gives its language, as in reentry play order.js")
			}
			return a.onScreen(ctx, c, func(ui tui.App) error { return ui.Play(ctx, name) }, "run "+shellWord(cmp.Or(name, "FILE")))
		},
	}
	language.addTo(cmd)
	a.addValueFlags(cmd)
	a.addLimitFlags(cmd)
	return cmd
}
