package grid

import (
	"fmt"
	"os"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"reentry/sim/lab"
	"reentry/sim/verify"
	"reentry/tracer"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/testkit/harness"
)

func TestMain(m *testing.M) {
	lab.Serve(lab.Registry{})
	os.Exit(m.Run())
}

// ended is a screen whose search is over before it opens.
type ended struct{ *Screen }

func (ended) Init() tea.Cmd { return nil }

// long has a square for every fault of 500 steps, which come in backwards. One of them went wrong.
func long(t *testing.T, look screen.Look) *harness.Driver {
	const steps = 500
	work := screen.NewWork(t.Context())
	t.Cleanup(work.Stop)
	g := New(work, nil)
	g.search = &search{stop: func() {}, report: &verify.Report{Findings: []verify.Finding{
		{Code: tracer.CodeRepeatedEffect, Line: 3, Text: strings.Repeat("It \x1b[2Jwent wrong. ", 12)},
		{Code: tracer.CodeReplayDiffers, Line: 9, Text: strings.Repeat("So did this. ", 20)},
	}}}
	for i := steps; i > 0; i-- {
		for _, fault := range verify.Faults {
			cell := verify.Cell{Step: fmt.Sprint("page#", i), Fault: fault, Number: i, Planned: steps * len(verify.Faults)}
			if fault == verify.Replayed || fault == verify.MovedClock || fault == verify.Combined {
				cell.Step = ""
			}
			if i == 400 && fault == verify.Deployed {
				cell.Codes = []tracer.Code{tracer.CodeReplayDiffers}
			}
			g.fresh = append(g.fresh, cell)
		}
	}
	g.fill()
	return harness.Drive(t, screen.NewStack(look, ended{g}), 80, 24)
}

func TestFiveHundredStepsScrollInASCII(t *testing.T) {
	d := long(t, screen.Look{ASCII: true, NoColor: true})
	harness.Golden(t, "long", d.Screen())
	for _, move := range []struct{ key, shows string }{
		{"home", "page#1 "}, {"n", "page#400, and the new code continues: replay-differs"}, {"end", "> line 9"}, {"up", "> line 3"}, {"up", "[o]replay (500)"}, {"up", "page#500"},
	} {
		if frame := d.Do(move.key); !strings.Contains(frame, move.shows) {
			t.Fatalf("after %s the screen lacks %q:\n%s", move.key, move.shows, frame)
		}
	}
	d.Do("down", "right")
	d.WaitFor("replayed at another time")
}

func TestNoKeyOrSizeBreaksTheGrid(t *testing.T) {
	d := long(t, screen.Look{})
	for _, size := range [][2]int{{1, 1}, {5, 3}, {20, 8}, {40, 12}, {300, 90}} {
		d.Send(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
		for _, key := range []string{"end", "!", "esc", "left", "tab", "right", "N", "pgdown", "tab", "up", "home"} {
			if frame := d.Do(key); strings.Count(frame, "\n") != size[1]-1 || strings.Contains(d.Frame(), "\x1b[2J") {
				t.Fatalf("at %v, after %s:\n%s", size, key, frame)
			}
		}
	}
}
