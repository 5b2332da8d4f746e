package harness

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// A Driver runs a model without a terminal. Commands run in the background as
// they do in the real program, but their messages reach the model only while
// the test waits, so a test can look at the frame before a result arrives.
type Driver struct {
	t       testing.TB
	model   tea.Model
	results chan tea.Msg
	pending int
	quit    bool
}

// Drive starts a model at the given size.
func Drive(t testing.TB, model tea.Model, width, height int) *Driver {
	d := &Driver{t: t, model: model, results: make(chan tea.Msg)}
	d.start(model.Init())
	d.Send(tea.WindowSizeMsg{Width: width, Height: height})
	return d
}

func (d *Driver) start(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	d.pending++
	ended := d.t.Context().Done()
	go func() {
		select {
		case d.results <- cmd():
		case <-ended:
		}
	}()
}

// Send gives the model a message.
func (d *Driver) Send(msg tea.Msg) {
	switch msg := msg.(type) {
	case nil:
	case tea.QuitMsg:
		d.quit = true
	case tea.BatchMsg:
		for _, cmd := range msg {
			d.start(cmd)
		}
	default:
		var cmd tea.Cmd
		d.model, cmd = d.model.Update(msg)
		d.start(cmd)
	}
}

// Press sends keys, named as bindings name them, without waiting for what they start.
func (d *Driver) Press(names ...string) {
	for _, name := range names {
		d.Send(Key(name))
	}
}

// Do presses each key and waits for the commands that it starts. It returns the screen.
func (d *Driver) Do(names ...string) string {
	d.t.Helper()
	for _, name := range names {
		d.Press(name)
		d.deliverUntil("an idle program", d.idle)
	}
	return d.Screen()
}

// Settle waits until no command is running, and returns the screen.
func (d *Driver) Settle() string {
	d.t.Helper()
	d.deliverUntil("an idle program", d.idle)
	return d.Screen()
}

func (d *Driver) idle() bool { return d.pending == 0 }

// WaitFor delivers messages until the screen shows text, and returns the screen.
func (d *Driver) WaitFor(text string) (screen string) {
	d.t.Helper()
	d.deliverUntil(text, func() bool {
		screen = d.Screen()
		return strings.Contains(screen, text)
	})
	return screen
}

func (d *Driver) deliverUntil(what string, met func() bool) {
	d.t.Helper()
	for deadline := time.After(timeout); !met(); {
		if d.idle() {
			d.t.Fatalf("nothing more will happen, and the screen does not show %q:\n%s", what, d.Screen())
		}
		select {
		case msg := <-d.results:
			d.deliver(msg)
		case <-deadline:
			d.t.Fatalf("the screen never showed %q:\n%s", what, d.Screen())
		}
	}
}

func (d *Driver) deliver(result tea.Msg) {
	d.pending--
	d.Send(result)
}

// Await delivers messages to a model until a channel has a value, and returns it.
func Await[T any](d *Driver, from <-chan T) T {
	d.t.Helper()
	for deadline := time.After(timeout); ; {
		select {
		case value := <-from:
			return value
		case msg := <-d.results:
			d.deliver(msg)
		case <-deadline:
			d.t.Fatalf("the channel never had a value:\n%s", d.Screen())
		}
	}
}

// Quit reports whether the model has asked to end the program.
func (d *Driver) Quit() bool { return d.quit }

// Frame returns the model's view, with its styles.
func (d *Driver) Frame() string { return d.model.View().Content }

// Screen returns the text of the model's view.
func (d *Driver) Screen() string { return ansi.Strip(d.Frame()) }

var keyCodes = map[string]rune{
	"enter": tea.KeyEnter, "tab": tea.KeyTab, "backspace": tea.KeyBackspace, "esc": tea.KeyEscape,
	"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight, "delete": tea.KeyDelete,
	"home": tea.KeyHome, "end": tea.KeyEnd, "pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown,
}

// Key returns the press of a key such as "q", "space", "ctrl+s" or "shift+tab".
func Key(name string) tea.KeyPressMsg {
	for prefix, mod := range map[string]tea.KeyMod{"ctrl+": tea.ModCtrl, "shift+": tea.ModShift, "alt+": tea.ModAlt} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			press := Key(rest)
			press.Mod, press.Text = press.Mod|mod, ""
			return press
		}
	}
	if code, ok := keyCodes[name]; ok {
		return tea.KeyPressMsg{Code: code}
	}
	if name == "space" {
		name = " "
	}
	return tea.KeyPressMsg{Code: []rune(name)[0], Text: name}
}

// Click clicks where the screen first shows text, without waiting for what that starts.
func (d *Driver) Click(text string) {
	d.t.Helper()
	for y, line := range strings.Split(d.Screen(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			at := tea.Mouse{X: ansi.StringWidth(before), Y: y, Button: tea.MouseLeft}
			d.Send(tea.MouseClickMsg(at))
			d.Send(tea.MouseReleaseMsg(at))
			return
		}
	}
	d.t.Fatalf("there is no %q to click:\n%s", text, d.Screen())
}

// Monkey sends a seeded series of keys from a list, clicks, drags, wheel
// events, pastes and sizes from 1x1 to 300x100. It fails the test at a frame that
// is larger than the terminal. Commands deliver their results between moves.
func (d *Driver) Monkey(seed uint64, moves int, keys []string) {
	d.t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	size := randomSize(random)
	d.Send(size)
	for move := range moves {
		var msg tea.Msg
		at := tea.Mouse{X: random.IntN(size.Width), Y: random.IntN(size.Height), Button: tea.MouseLeft}
		switch n := random.IntN(40); {
		case n < 6:
			size = randomSize(random)
			msg = size
		case n < 10:
			msg = tea.MouseClickMsg(at)
		case n < 13:
			at.Button = []tea.MouseButton{tea.MouseWheelUp, tea.MouseWheelDown}[random.IntN(2)]
			msg = tea.MouseWheelMsg(at)
		case n < 16:
			msg = []tea.Msg{tea.MouseMotionMsg(at), tea.MouseReleaseMsg(at), tea.PasteMsg{Content: "界\t\x1b[2J\r\n"}}[n-13]
		default:
			msg = Key(keys[random.IntN(len(keys))])
		}
		d.Send(msg)
		d.deliverReady()
		lines := strings.Split(d.Frame(), "\n")
		for _, line := range lines {
			if len(lines) > size.Height || ansi.StringWidth(line) > size.Width || strings.Contains(line, "\x1b[2J") {
				d.t.Fatalf("seed %d, move %d (%#v): a bad frame for %dx%d:\n%s", seed, move, msg, size.Width, size.Height, d.Screen())
			}
		}
	}
}

// randomSize favors small sizes, where layouts break.
func randomSize(random *rand.Rand) tea.WindowSizeMsg {
	most := [][2]int{{6, 6}, {40, 12}, {100, 30}, {300, 100}}[random.IntN(4)]
	return tea.WindowSizeMsg{Width: 1 + random.IntN(most[0]), Height: 1 + random.IntN(most[1])}
}

func (d *Driver) deliverReady() {
	for {
		select {
		case msg := <-d.results:
			d.deliver(msg)
		default:
			return
		}
	}
}
