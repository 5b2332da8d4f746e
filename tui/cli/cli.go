// Package cli is the commands of the reentry program. docs/commands.md
// describes them.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tui/internal/output/browser/wasm"
	"reentry/tui/internal/view/theme"
)

// The exit statuses.
const (
	success = iota
	failure
	usageMistake
	incomplete
)

// Main runs the command that os.Args names, and returns its exit status. The
// engine is the source of sim and tracer, and the module that of the browser engine.
// An empty version is read from the build's own record.
func Main(engine, module fs.FS, version string) int {
	wasm.Source = module
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait for the clean-up

	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		version = strings.Trim(info.Main.Version, "()")
	}
	a := &app{version: version, home: findHome()}
	a.runner.Lab = lab.Lab{Engine: engine, Home: a.home}
	cmd, err := a.rootCommand().ExecuteContextC(ctx)
	_ = os.RemoveAll(a.scratch) // at worst it stays among the temporary files
	err = cmp.Or(a.writeErr, err)
	_, unknown := errors.AsType[*lessons.UnknownError](err)
	switch {
	case err == nil:
		return success
	case ctx.Err() != nil:
		complain("reentry: interrupted")
	case errors.Is(err, errIncomplete):
		return incomplete
	case unknown || errors.As(err, new(*lab.Refusal)):
		complain("reentry: " + err.Error())
		return usageMistake
	case !a.accepted || errors.As(err, new(usageError)):
		complain(fmt.Sprintf("reentry: %v\nSee %s --help.", err, cmd.CommandPath()))
		return usageMistake
	case !errors.Is(err, errReported):
		complain("reentry: " + err.Error())
	}
	if a.advice != "" {
		complain(a.advice)
	}
	return failure
}

// errReported is a failure that the command's own output has described.
var errReported = errors.New("failed")

// errIncomplete is for a verify that found nothing, and could not test everything.
var errIncomplete = errors.New("incomplete")

// A usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// verdict returns the error of a command that has printed whether it passed.
func verdict(passed bool) error {
	if passed {
		return nil
	}
	return errReported
}

// prepare gives every command the arguments that its usage line shows. It also makes each
// record that cobra accepted them, so that any earlier error is known to be a usage error.
func (a *app) prepare(cmd *cobra.Command) {
	run := cmd.RunE
	if run == nil { // a group, for which cobra would print help and succeed
		cmd.Args, run = cobra.ArbitraryArgs, needSubcommand
	} else if cmd.Args == nil {
		cmd.Args = argsOfUsage
	}
	if cmd.Use == cmd.Name() {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a.accepted = true
		return run(cmd, args)
	}
	for _, sub := range cmd.Commands() {
		a.prepare(sub)
	}
}

func needSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usagef("%s needs one of: %s", cmd.Name(), strings.Join(commandNames(cmd), ", "))
	}
	return &lessons.UnknownError{What: cmd.Name() + " command", Name: args[0], Known: commandNames(cmd)}
}

func commandNames(cmd *cobra.Command) []string {
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return names
}

func argsOfUsage(cmd *cobra.Command, args []string) error {
	switch shown := strings.Fields(cmd.Use)[1:]; {
	case len(args) > len(shown):
		return fmt.Errorf("unexpected argument %q", args[len(shown)])
	case len(args) < len(shown) && shown[len(args)][0] != '[':
		return fmt.Errorf("%s needs %s", cmd.Name(), shown[len(args)])
	}
	return nil
}

// withArgument adapts a command that takes one argument at most. It is "" if there is none.
func withArgument(run func(ctx context.Context, arg string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), strings.Join(args, "")) }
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
	flags.Var(flagValue[theme.Theme]{&a.look.Chosen, theme.Named, theme.Theme.Name}, "theme", "use the color theme `NAME`: "+lessons.OneOf(theme.Names()))
	flags.BoolVar(&a.look.ASCII, "ascii", false, "draw without Unicode")
	flags.BoolVar(&a.noMotion, "no-motion", false, "turn animation off in the terminal")
	_ = root.MarkPersistentFlagDirname("pack")
	completeFlag(root, "theme", theme.Names()...)

	root.AddCommand( // in the order of the help
		a.listCommand(), a.runCommand(), a.verifyCommand(), a.viewCommand(), a.playCommand(), a.checkCommand(),
		a.presentCommand(), a.exportCommand(), a.packCommand(), a.doctorCommand(), a.browserEngineCommand(), manCommand(),
	)
	root.InitDefaultCompletionCmd()
	root.SetHelpCommand(helpCommand())
	root.InitDefaultHelpCmd()
	a.prepare(root)
	return root
}

// helpCommand replaces cobra's, which succeeds for a command that does not exist.
func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "help [COMMAND]",
		Short: "Show how to use a command",
		Args:  cobra.ArbitraryArgs,
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			return commandNames(cmd.Root()), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, rest, _ := cmd.Root().Find(args) // it fails only if the root takes no arguments
			if len(rest) > 0 {
				return &lessons.UnknownError{What: "command", Name: rest[0], Known: commandNames(topic)}
			}
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}
