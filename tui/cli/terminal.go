package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/term"

	"reentry/tui/internal/view/text"
)

// isScreen reports whether f is a terminal that can move its cursor.
func isScreen(f *os.File) bool { return term.IsTerminal(f.Fd()) && os.Getenv("TERM") != "dumb" }

// complain writes to standard error. A message may quote anything, so it is made safe.
func complain(message string) { _, _ = fmt.Fprintln(os.Stderr, safeLines(message)) }

func safeLines(s string) string { return strings.Join(text.SafeLines(s), "\n") }

// linef writes a result to standard output, as safe text.
func (a *app) linef(format string, args ...any) { a.println(safeLines(fmt.Sprintf(format, args...))) }

// hang writes a message after a marker, with its later lines indented to match.
func (a *app) hang(marker, message string) {
	a.println(strings.Join(text.Indent(marker, text.SafeLines(message)), "\n"))
}

func (a *app) println(line string) {
	if a.writeErr == nil {
		_, a.writeErr = fmt.Println(line)
	}
}

// pageWidth is where printed prose wraps.
const pageWidth = 80

func showWait(what string) (done func()) { return showProgress(func() string { return what }) }

// showProgress describes a long wait on standard error, if that is a terminal, and
// erases the line when done is called. A quick wait shows nothing.
func showProgress(what func() string) (done func()) {
	if !isScreen(os.Stderr) {
		return func() {}
	}
	var showing sync.WaitGroup
	over := make(chan struct{})
	showing.Go(func() {
		wipe, seconds := "", time.Tick(time.Second)
		for n := 1; ; n++ {
			select {
			case <-seconds:
				wipe = "\r\x1b[K"
				width, _, _ := term.GetSize(os.Stderr.Fd())
				line := fmt.Sprintf("%s... %d s", text.Safe(what()), n)
				_, _ = fmt.Fprint(os.Stderr, wipe, text.Truncate(line, cmp.Or(width, pageWidth)-1))
			case <-over:
				_, _ = fmt.Fprint(os.Stderr, wipe)
				return
			}
		}
	})
	return func() {
		close(over)
		showing.Wait()
	}
}

var plainWord = regexp.MustCompile(`^[\p{L}\p{N}_./:=+@-]+$`)

// shellWord quotes an argument for a command that the user may paste.
func shellWord(word string) string {
	switch {
	case plainWord.MatchString(filepath.ToSlash(word)):
		return word
	case runtime.GOOS == "windows":
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
