package harness

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// timeout is how long a condition may take before a test fails. It allows for
// a cold build on a busy machine.
const timeout = 90 * time.Second

// What a terminal sends for the keys that have no letter.
const (
	Enter    = "\r"
	Esc      = "\x1b[27u" // unlike a bare escape, it cannot merge with the next key
	Right    = "\x1b[C"
	Left     = "\x1b[D"
	End      = "\x1b[F"
	PageUp   = "\x1b[5~"
	PageDown = "\x1b[6~"
	CtrlC    = "\x03"
)

// A Terminal is a program on a pseudo-terminal, with an emulator for a screen.
type Terminal struct {
	t       testing.TB
	cmd     *exec.Cmd
	pty     *os.File
	changed chan struct{} // has a value if there was output since it was last read
	ended   chan struct{} // closed once the program has exited and its output is drawn

	mu       sync.Mutex
	emulator *vt.Emulator
	output   strings.Builder
}

// Start runs cmd on a terminal of the given size until the test ends. It skips
// the test where there are no pseudo-terminals.
func Start(t testing.TB, cmd *exec.Cmd, width, height int) *Terminal {
	t.Helper()
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
	if errors.Is(err, pty.ErrUnsupported) {
		t.Skip("this system has no pseudo-terminals")
	}
	if err != nil {
		t.Fatal(err)
	}
	term := &Terminal{
		t: t, cmd: cmd, pty: file, emulator: vt.NewEmulator(width, height),
		changed: make(chan struct{}, 1), ended: make(chan struct{}),
	}
	go func() { // passes the emulator's replies to queries on to the program
		_, _ = io.Copy(term.pty, term.emulator)
		_, _ = io.Copy(io.Discard, term.emulator) // an unread reply would block the emulator
	}()
	go term.draw()
	t.Cleanup(term.Close)
	return term
}

func (term *Terminal) draw() {
	defer close(term.ended)
	buffer := make([]byte, 64<<10)
	for {
		n, err := term.pty.Read(buffer)
		term.mu.Lock()
		term.output.Write(buffer[:n])
		_, _ = term.emulator.Write(buffer[:n])
		term.mu.Unlock()
		select {
		case term.changed <- struct{}{}:
		default:
		}
		if err != nil {
			_ = term.cmd.Wait() // Wait reports the status
			return
		}
	}
}

// Close kills the program, if it still runs.
func (term *Terminal) Close() {
	_ = term.cmd.Process.Kill()
	<-term.ended
	_ = term.pty.Close()
	if pipe, ok := term.emulator.InputPipe().(io.Closer); ok {
		_ = pipe.Close()
	}
}

// Press types text, or keys such as [Enter]. Wait for the first frame before calling
// it: until then the terminal echoes, and the program may not know its size.
func (term *Terminal) Press(keys ...string) {
	term.t.Helper()
	if _, err := term.pty.WriteString(strings.Join(keys, "")); err != nil {
		term.t.Fatalf("typing %q: %v\n%s", keys, err, term.Screen())
	}
}

// Resize changes the size of the terminal. A program that is still starting may miss it.
func (term *Terminal) Resize(width, height int) {
	term.t.Helper()
	term.mu.Lock()
	defer term.mu.Unlock()
	term.emulator.Resize(width, height)
	if err := pty.Setsize(term.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		term.t.Fatal(err)
	}
}

// Screen returns the text that the terminal shows.
func (term *Terminal) Screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.String()
}

// Output returns every byte that the program has written.
func (term *Terminal) Output() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.output.String()
}

// WaitFor waits until the screen shows text, and returns the screen.
func (term *Terminal) WaitFor(text string) string {
	term.t.Helper()
	return term.Until(text, func(screen string) bool { return strings.Contains(screen, text) })
}

// Until waits until the screen meets a condition, and returns the screen.
func (term *Terminal) Until(what string, met func(screen string) bool) string {
	term.t.Helper()
	deadline := time.After(timeout)
	for ended := false; ; {
		screen := term.Screen()
		if met(screen) {
			return screen
		}
		if ended {
			term.t.Fatalf("the program ended before showing %q:\n%s", what, screen)
		}
		select {
		case <-term.changed:
		case <-term.ended:
			ended = true
		case <-deadline:
			term.t.Fatalf("the screen never showed %q:\n%s", what, screen)
		}
	}
}

// Wait waits for the program to end, and returns its exit status.
func (term *Terminal) Wait() int {
	term.t.Helper()
	select {
	case <-term.ended:
	case <-time.After(timeout):
		term.t.Fatalf("the program did not end:\n%s", term.Screen())
	}
	return term.cmd.ProcessState.ExitCode()
}

// Signal sends the program a signal.
func (term *Terminal) Signal(signal os.Signal) {
	term.t.Helper()
	if err := term.cmd.Process.Signal(signal); err != nil {
		term.t.Fatal(err)
	}
}
