package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/sim/verify"
	"reentry/tui"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/output/plain"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/text"
)

// An app is what the commands share. Flags write straight to its fields.
type app struct {
	version  string
	home     string // empty if the user has none
	accepted bool   // the command line was valid, and its command has started
	writeErr error  // the first failure to write to standard output
	scratch  string // a folder to remove at the end; may be empty

	pack     string
	agenda   string
	link     string
	language lessons.Language // that the command line names; may be empty
	look     screen.Look
	noMotion bool
	plain    bool

	runner runner.Runner
	search verify.Options // only those that the runner doesn't have
	from   string         // the old code for verify: a file, a git revision or ""

	mocksFile string // that --mocks names
	advice    string // to print after the command's error
}

var errNoHome = errors.New("there is no folder for your files: set REENTRY_HOME to one")

func findHome() string {
	home := os.Getenv("REENTRY_HOME")
	if home == "" {
		config, err := os.UserConfigDir()
		if err != nil {
			return ""
		}
		home = filepath.Join(config, "reentry")
	}
	home, _ = filepath.Abs(home) // children run in other folders
	return home
}

// course loads the built-in course, or the one that --pack names, in the learner's language.
func (a *app) course() (*lessons.Course, error) {
	if a.pack == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(-1)) // it makes a few megabytes, and the first frame is waiting
	}
	return lessons.Load(a.pack, cmp.Or(a.language, progress.Language(a.home)))
}

// ownCourse is course for a command with which the user learns, so that --language is their choice from now on.
func (a *app) ownCourse() (*lessons.Course, error) {
	if a.language != "" {
		progress.RememberLanguage(a.home, a.language)
	}
	return a.course()
}

// warn says that opening a pack runs its code, but only the first time.
func (a *app) warn(c *lessons.Course) { _ = a.warnAnd(c, func() error { return nil }) }

// warnAnd is warn, but repeats the warning next time unless confirm succeeds.
func (a *app) warnAnd(c *lessons.Course, confirm func() error) error {
	if c == nil || c.Dir == "" || progress.Warned(a.home, c) {
		return nil
	}
	complain("Opening a pack runs its code with your permissions and no sandbox. This one is in " + text.Safe(c.Dir))
	err := confirm()
	if err == nil {
		_ = progress.MarkWarned(a.home, c) // at worst the warning is repeated
	}
	return err
}

// askToOpen waits for an answer, because a command that takes over the screen would hide the warning.
func askToOpen(ctx context.Context) error {
	_, _ = fmt.Fprint(os.Stderr, "Open it? [Y/n] ")
	agreed := make(chan bool, 1)
	go func() {
		line := make([]byte, 256) // a terminal gives a line a read, so later keys are left for the screen
		n, _ := os.Stdin.Read(line)
		answer := strings.ToLower(strings.TrimSpace(string(line[:n])))
		agreed <- n > 0 && strings.HasPrefix("yes", answer)
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case yes := <-agreed:
		if !yes {
			return errors.New("the pack was not opened")
		}
	}
	return nil
}

func hasScreen() bool { return isScreen(os.Stdin) && isScreen(os.Stdout) }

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
	if err := a.warnAnd(c, func() error { return askToOpen(ctx) }); err != nil {
		return err
	}
	a.look.NoColor, a.look.Motion = os.Getenv("NO_COLOR") != "", !a.noMotion && os.Getenv("REENTRY_MOTION") != "0"
	var exitMessages []string
	err := show(tui.App{
		Course: c, Runner: a.runner, Look: a.look,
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
			In: os.Stdin, Out: os.Stdout, Width: min(width, pageWidth), Echo: !term.IsTerminal(os.Stdin.Fd()), ASCII: a.look.ASCII,
		}
		return plain.Learn(cmd.Context(), console, c, first, a.runner)
	}
	return a.onScreen(cmd.Context(), c, func(ui tui.App) error { return ui.Learn(cmd.Context(), first) },
		"--plain", "list", "run "+cmp.Or(first, c.Lessons[0]).ID)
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
