package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// An app is what the commands share.
type app struct {
	engine   fs.FS
	version  string
	home     string // empty if the user has none
	accepted bool   // the command line was valid, and its command has started

	pack     string
	link     string
	language lessons.Language // that the command line names; may be empty
	theme    theme.Theme      // zero to suit the terminal
	ascii    bool
	noMotion bool
	plain    bool
	limits   lab.Limits

	input   json.RawMessage
	inputs  []json.RawMessage // each one that was given, for verify
	results map[string]json.RawMessage

	runtime, function string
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

func (a *app) runner() runner.Runner {
	return runner.Runner{
		Lab: lab.Lab{Engine: a.engine, Home: a.home}, Limits: a.limits, Input: a.input, Results: a.results,
		Runtime: a.runtime, Function: a.function,
	}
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
func (a *app) warn(c *lessons.Course) {
	if a.needsWarning(c) {
		complain(packWarning(c))
		_ = progress.MarkWarned(a.home, c) // at worst the warning is repeated
	}
}

// consent is warn for a command that takes over the screen, which would hide
// the warning: it waits for an answer.
func (a *app) consent(ctx context.Context, c *lessons.Course) error {
	if !a.needsWarning(c) {
		return nil
	}
	complain(packWarning(c))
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
	_ = progress.MarkWarned(a.home, c) // at worst it is asked again
	return nil
}

func (a *app) needsWarning(c *lessons.Course) bool { return c.Dir != "" && !progress.Warned(a.home, c) }

func packWarning(c *lessons.Course) string {
	return "Opening a pack runs its code with your permissions and no sandbox. This one is in " + text.Safe(c.Dir)
}
