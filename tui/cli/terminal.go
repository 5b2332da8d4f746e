package cli

import (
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

// showWait counts the seconds of a long wait on standard error, if that is a
// terminal, and erases the line when done is called. A quick wait shows nothing.
func showWait(what string) (done func()) {
	if !isScreen(os.Stderr) {
		return func() {}
	}
	var showing sync.WaitGroup
	over := make(chan struct{})
	showing.Go(func() {
		const wipe = "\r\x1b[K"
		seconds := time.Tick(time.Second)
		for n := 0; ; {
			select {
			case <-seconds:
				n++
				line := fmt.Sprintf("%s... %d s", text.Safe(what), n)
				width, _, _ := term.GetSize(os.Stderr.Fd())
				if width > 1 {
					line = text.Truncate(line, width-1)
				}
				_, _ = fmt.Fprint(os.Stderr, wipe, line)
			case <-over:
				if n > 0 {
					_, _ = fmt.Fprint(os.Stderr, wipe)
				}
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
