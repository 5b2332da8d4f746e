package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"reentry/lessons"
	"reentry/tui/internal/view/theme"
)

// commands returns the subcommands, in the order of the help.
func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.listCommand(),
		a.runCommand(),
		a.verifyCommand(),
		a.viewCommand(),
		a.playCommand(),
		a.checkCommand(),
		a.presentCommand(),
		a.exportCommand(),
		a.packCommand(),
		a.doctorCommand(),
		a.browserEngineCommand(),
		manCommand(),
	}
}

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	cobra.MousetrapHelpText = "" // on Windows, a double click opens the course
	root := &cobra.Command{
		Use:   "reentry [LESSON]",
		Short: "A course on how a workflow stops, remembers and resumes",
		Long: `A course and playground on how a workflow runtime stops a function, remembers
its steps and runs it again. Everything shown was observed in a real run.

With no command, reentry opens the course where you left it, or at LESSON.`,
		Example: `  reentry
  reentry gc
  reentry run replay --interrupt goexit`,
		Version:           a.version,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: a.complete(lessonIDs),
		RunE:              a.learn,
		SilenceErrors:     true,
		SilenceUsage:      true,
	}
	root.SetVersionTemplate("reentry {{.Version}}\n")
	root.SetFlagErrorFunc(nearestFlag)
	root.Flags().BoolVar(&a.plain, "plain", false, "show the course as plain text and prompts, for a screen reader")
	a.addLanguageFlag(root, languageUsage)
	flags := root.PersistentFlags()
	flags.StringVar(&a.pack, "pack", "", "use the lesson pack in `DIR`, not the built-in course")
	flags.Var(flagValue[theme.Theme]{&a.theme, theme.Named, theme.Theme.Name}, "theme", "use the color theme `NAME`: "+oneOf(theme.Names()))
	flags.BoolVar(&a.ascii, "ascii", false, "draw without Unicode")
	flags.BoolVar(&a.noMotion, "no-motion", false, "turn animation off in the terminal")
	_ = root.MarkPersistentFlagDirname("pack")
	completeFlag(root, "theme", theme.Names()...)

	root.AddCommand(a.commands()...)
	root.InitDefaultCompletionCmd()
	root.SetHelpCommand(helpCommand())
	root.InitDefaultHelpCmd()
	a.noteAcceptance(root)
	return root
}

// helpCommand replaces cobra's, which succeeds for a command that does not exist.
func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "help [COMMAND]",
		Short: "Show how to use a command",
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			return commandNames(cmd.Root()), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, rest, err := cmd.Root().Find(args)
			if err == nil && len(rest) > 0 {
				err = &lessons.UnknownError{What: "command", Name: rest[0], Known: commandNames(topic)}
			}
			if err != nil {
				return err
			}
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}

// lessonNamed returns the lesson that the root command's arguments name, or
// nil if there are none. A typo may have been meant as a command.
func lessonNamed(root *cobra.Command, c *lessons.Course, args []string) (*lessons.Lesson, error) {
	if len(args) == 0 {
		return nil, nil
	}
	lesson, err := c.Lesson(args[0])
	if unknown, ok := errors.AsType[*lessons.UnknownError](err); ok {
		if isProgramFile(args[0]) {
			return nil, usagef("%s is a file: open it with reentry play, or trace it with reentry run", args[0])
		}
		unknown.What, unknown.Known = "lesson or command", append(unknown.Known, commandNames(root)...)
		return nil, unknown
	}
	if len(args) > 1 {
		return nil, usagef("unexpected argument %q", args[1])
	}
	return lesson, err
}
