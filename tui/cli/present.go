package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"reentry/lessons"
	"reentry/tui"
	"reentry/tui/internal/screen/present"
	"reentry/tui/internal/view/theme"
)

func (a *app) presentCommand() *cobra.Command {
	var listen string
	var notes, withRoom bool
	cmd := &cobra.Command{
		Use:   "present [LESSON]",
		Short: "Present the course as a talk",
		Long: `Show the course to an audience, one idea at a time. You need only Page Down and
Page Up, so a presentation remote works. With LESSON, the talk starts there.
Your own progress and answers are not changed.

reentry list shows the agendas. Run reentry present --notes in a second terminal
for the speaker's notes, the next beat and a timer.

With --room the audience follows, votes and does the exercises in a browser, at an
address that the first slide shows. Without it nothing listens on the network.`,
		Example: `  reentry present --agenda talk
  reentry present --agenda talk --room
  reentry present --notes
  reentry present gc`,
		ValidArgsFunction: a.complete(lessonIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			const instead = "export LESSON -o lesson.html"
			switch {
			case cmd.Flags().Changed("listen") && !withRoom:
				return usagef("--listen needs --room")
			case a.home == "":
				return errNoHome
			case notes: // they follow whatever is presented, so the talk's other arguments are ignored
				return a.onScreen(ctx, nil, func(ui tui.App) error { return ui.Notes(ctx) }, instead)
			}
			talk, err := a.talk(args...)
			if err != nil {
				return err
			}
			a.look.Chosen = cmp.Or(a.look.Chosen, theme.Contrast)
			return a.onScreen(ctx, talk.Course, func(ui tui.App) error {
				if withRoom {
					if talk.Room, err = ui.OpenRoom(talk, listen); err != nil {
						return fmt.Errorf("the room can't be opened: %w", err)
					}
					defer talk.Room.Close()
				}
				return ui.Present(ctx, talk)
			}, instead)
		},
	}
	cmd.Flags().BoolVar(&notes, "notes", false, "follow a talk in another terminal, with the speaker's notes")
	cmd.Flags().BoolVar(&withRoom, "room", false, "let the audience follow and vote from their browsers")
	cmd.Flags().StringVar(&listen, "listen", "", "serve the room at `ADDRESS`: HOST:PORT, HOST or :PORT (default: a free port on the local network)")
	a.addTalkFlags(cmd, "follow the agenda `NAME`, not the whole course")
	return cmd
}

func (a *app) addTalkFlags(cmd *cobra.Command, agendaUsage string) {
	cmd.Flags().StringVar(&a.agenda, "agenda", "", agendaUsage)
	cmd.Flags().StringVar(&a.link, "link", "", "tell the audience to get reentry from `URL`")
	a.addLanguageFlag(cmd, languageUsage)
	names := a.complete(func(c *lessons.Course) []string {
		return each(c.Agendas, func(a lessons.Agenda) string { return a.Name })
	})
	_ = cmd.RegisterFlagCompletionFunc("agenda", func(cmd *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		return names(cmd, nil, prefix)
	})
}

// talk returns the agenda that --agenda names, or the whole course. It starts at the lesson, if one is given.
func (a *app) talk(lesson ...string) (talk present.Talk, err error) {
	if talk.Course, err = a.course(); err != nil {
		return talk, err
	}
	talk.Course.Link = a.link
	if talk.Agenda = present.Whole(talk.Course); a.agenda != "" {
		talk.Agenda, err = talk.Course.Agenda(a.agenda)
	}
	if talk.Course = talk.Course.Including(talk.Agenda); err == nil && len(lesson) > 0 {
		talk.First, err = talk.Course.Lesson(lesson[0])
	}
	return talk, err
}
