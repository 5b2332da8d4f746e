package tracer

import (
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
)

// A Goroutine is one entry of the runtime's stack dump.
type Goroutine struct {
	ID     int
	Parent int    // the goroutine that started it, or 0 if the dump doesn't say
	State  string // "running", "runnable", or a wait reason such as "chan receive"
	Stack  string // the entry as the runtime wrote it
}

// Goroutines stops the world and returns every goroutine, the caller first.
func Goroutines() []Goroutine {
	return ParseStacks(dump(true, 1024*(runtime.NumGoroutine()+8)))
}

// Self returns the calling goroutine.
func Self() Goroutine {
	return ParseStacks(dump(false, 2048))[0]
}

func dump(all bool, size int) string {
	for ; ; size *= 4 {
		buf := make([]byte, size)
		if n := runtime.Stack(buf, all); n < size {
			return string(buf[:n])
		}
	}
}

// ParseStacks returns the goroutines in a stack dump or a crash report. It
// skips any other text.
func ParseStacks(text string) []Goroutine {
	var found []Goroutine
	for entry := range strings.SplitSeq(text, "\n\n") {
		if g, ok := parseEntry(strings.Trim(entry, "\n")); ok {
			found = append(found, g)
		}
	}
	return found
}

// parseEntry reads an entry that begins like "goroutine 7 [chan receive, 2 minutes]:".
func parseEntry(entry string) (Goroutine, bool) {
	head, _, _ := strings.Cut(entry, "\n")
	head, isGoroutine := strings.CutPrefix(head, "goroutine ")
	_, state, hasState := strings.Cut(head, "[")
	id := leadingNumber(head)
	if !isGoroutine || !hasState || id == 0 {
		return Goroutine{}, false
	}
	for _, suffix := range []string{"]", ",", " labels:", " (scan)"} {
		state, _, _ = strings.Cut(state, suffix)
	}
	_, creator, _ := strings.Cut(entry, "\ncreated by ")
	_, parent, _ := strings.Cut(creator, " in goroutine ")
	return Goroutine{ID: id, Parent: leadingNumber(parent), State: state, Stack: entry}, true
}

func leadingNumber(s string) (n int) {
	for ; s != "" && '0' <= s[0] && s[0] <= '9'; s = s[1:] {
		n = 10*n + int(s[0]-'0')
	}
	return n
}

// Line returns the innermost line of file on the stack, or else the line of
// file that started the goroutine, or else 0.
func (g Goroutine) Line(file string) int {
	_, rest, _ := strings.Cut(g.Stack, "\t"+file+":")
	return leadingNumber(rest)
}

var fileRead = runtime.FuncForPC(reflect.ValueOf((*os.File).Read).Pointer()).Name()

// Blocked reports whether the goroutine waits for another goroutine, a timer
// or input. One that is held up by the runtime, or that waits its turn to
// write to a file, will continue by itself and is not blocked.
func (g Goroutine) Blocked() bool {
	if g.State == "semacquire" {
		return strings.Contains(g.Stack, "\n"+fileRead+"(")
	}
	reasons := []string{"chan ", "select", "sync.", "sleep", "IO wait", "coroutine", "finalizer wait", "cleanup wait"}
	return slices.ContainsFunc(reasons, func(reason string) bool { return strings.HasPrefix(g.State, reason) })
}
