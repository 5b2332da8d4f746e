// Package hook holds what the lab puts into a Go program to observe it. Only
// rewritten programs call it. It uses only the standard library and the engine,
// since a learner's file is built against it.
package hook

import (
	"fmt"
	"io"
	"os"
	"time"

	"reentry/sim/internal/child"
)

// Print replaces [fmt.Print].
func Print(a ...any) (int, error) { return fmt.Fprint(To(os.Stdout), a...) }

// Printf replaces [fmt.Printf].
func Printf(format string, a ...any) (int, error) { return fmt.Fprintf(To(os.Stdout), format, a...) }

// Println replaces [fmt.Println].
func Println(a ...any) (int, error) { return fmt.Fprintln(To(os.Stdout), a...) }

// To returns a writer that writes to w and, if w is standard output or error, reports which line is
// writing.
func To(w io.Writer) child.Printer { return child.Printer{To: w} }

// Line comes before each statement, with the names of the variables in scope and a pointer to each.
func Line(names string, variables ...any) { child.Line(names, variables) }

// At returns the site of the defer statement on a line of the caller's.
func At(line int) child.Site { return child.DeferSite(line) }

// Defer is deferred just after each of the program's defers, and so runs just before it.
func Defer(at child.Site) { child.Defer(at) }

// Recovered records the result of a recover, and returns it.
func Recovered(value any) any {
	child.Recovered(value)
	return value
}

// Now replaces [time.Now], so that a simulation can move the clock.
func Now() time.Time { return child.Now() }

// Since replaces [time.Since].
func Since(t time.Time) time.Duration { return Now().Sub(t) }

// Until replaces [time.Until].
func Until(t time.Time) time.Duration { return t.Sub(Now()) }
