package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"reentry/tui"
	"reentry/tui/internal/screen/present"
	"reentry/tui/internal/view/theme"
)

func (a *app) presentCommand() *cobra.Command {
	var (
		agenda, listen  string
		notes, withRoom bool
	)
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
		Args:              takes(0, 1),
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
			talk, err := a.talk(agenda, args)
			if err != nil {
				return err
			}
			a.theme = cmp.Or(a.theme, theme.Contrast)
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
	cmd.Flags().StringVar(&agenda, "agenda", "", "follow the agenda `NAME`, not the whole course")
	cmd.Flags().BoolVar(&notes, "notes", false, "follow a talk in another terminal, with the speaker's notes")
	cmd.Flags().BoolVar(&withRoom, "room", false, "let the audience follow and vote from their browsers")
	cmd.Flags().StringVar(&listen, "listen", "", "serve the room at `ADDRESS`: HOST:PORT, HOST or :PORT (default: a free port on the local network)")
	a.addLinkFlag(cmd)
	a.addLanguageFlag(cmd, languageUsage)
	a.completeAgenda(cmd)
	return cmd
}

func (a *app) addLinkFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.link, "link", "", "tell the audience to get reentry from `URL`")
}

func (a *app) talk(agenda string, lesson []string) (talk present.Talk, err error) {
	if talk.Course, err = a.course(); err != nil {
		return talk, err
	}
	talk.Course.Link = a.link
	if talk.Agenda = present.Whole(talk.Course); agenda != "" {
		talk.Agenda, err = talk.Course.Agenda(agenda)
	}
	if talk.Course = talk.Course.Including(talk.Agenda); err == nil && len(lesson) > 0 {
		talk.First, err = talk.Course.Lesson(lesson[0])
	}
	return talk, err
}
