package harness

import (
	"math/rand/v2"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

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
			d.pending--
			d.Send(msg)
		default:
			return
		}
	}
}
