// Package cli is the commands of the reentry program. docs/commands.md
// describes them.
package cli

import (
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
	"reentry/tui/internal/view/text"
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

	a := &app{engine: engine, version: versionOr(version), home: findHome()}
	cmd, err := a.rootCommand().ExecuteContextC(ctx)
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
	return failure
}

// errReported is a failure that the command's own output has described.
var errReported = errors.New("failed")

// errIncomplete is for a verify that found nothing, and could not test everything.
var errIncomplete = errors.New("incomplete")

// A usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// complain writes to standard error. A message may quote anything, so it is made safe.
func complain(message string) { _, _ = fmt.Fprintln(os.Stderr, safeLines(message)) }

func safeLines(s string) string { return strings.Join(text.SafeLines(s), "\n") }

// A printer writes results to standard output as safe text, and keeps the first error.
type printer struct{ err error }

func (p *printer) linef(format string, args ...any) {
	if p.err == nil {
		_, p.err = fmt.Println(safeLines(fmt.Sprintf(format, args...)))
	}
}

// verdict returns the error of a command that has printed whether it passed.
func (p *printer) verdict(passed bool) error {
	if p.err == nil && !passed {
		return errReported
	}
	return p.err
}

// noteAcceptance makes every command record that cobra accepted its arguments, so
// that any earlier error is known to be a usage error.
func (a *app) noteAcceptance(cmd *cobra.Command) {
	run := cmd.RunE
	if run == nil { // a group, for which cobra would print help and succeed
		cmd.Args, run = cobra.ArbitraryArgs, needSubcommand
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a.accepted = true
		return run(cmd, args)
	}
	for _, sub := range cmd.Commands() {
		a.noteAcceptance(sub)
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

// takes checks the number of arguments, and says what was expected in the
// words of the command's usage line.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > most {
			return fmt.Errorf("unexpected argument %q", args[most])
		}
		if len(args) < least {
			return fmt.Errorf("%s needs %s", cmd.Name(), strings.Fields(cmd.Use)[1+len(args)])
		}
		return nil
	}
}

func versionOr(version string) string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return strings.Trim(info.Main.Version, "()")
	}
	return version
}
