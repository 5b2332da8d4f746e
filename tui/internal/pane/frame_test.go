package pane_test

import (
	"io"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"

	"reentry/tracer"
	"reentry/tui/internal/pane"
	"reentry/tui/internal/theme"
	"reentry/tui/internal/timeline"
	"reentry/tui/internal/tracetest"
)

const screenWidth, screenHeight = 200, 60

// A display takes frames of one trace to a terminal's bytes, with bubbletea's renderer.
type display struct {
	set      *pane.Set
	length   int
	cells    uv.ScreenBuffer
	terminal *uv.TerminalRenderer

	drawing, whole time.Duration
}

func newDisplay(trace *tracer.Trace) *display {
	terminal := uv.NewTerminalRenderer(io.Discard, []string{"TERM=xterm-256color"})
	terminal.SetColorProfile(colorprofile.TrueColor)
	terminal.SetFullscreen(true)
	return &display{set: pane.New(timeline.New(trace), theme.Dark), length: trace.Len(), cells: uv.NewScreenBuffer(screenWidth, screenHeight), terminal: terminal}
}

func (d *display) show(event int) {
	start := time.Now()
	drawn := frame(d.set, event, screenWidth, screenHeight)
	d.drawing += time.Since(start)
	d.cells.Clear()
	uv.NewStyledString(drawn).Draw(d.cells, d.cells.Bounds())
	d.terminal.Render(d.cells.RenderBuffer)
	_ = d.terminal.Flush() // to io.Discard
	d.whole += time.Since(start)
}

// BenchmarkFrame times a move in a trace of a million events against the same
// move in a trace of two steps: for the whole frame, and for the panes alone.
func BenchmarkFrame(b *testing.B) {
	twoSteps, million := tracetest.Recorded(b, "park"), tracetest.Loop(b, 1000)
	random := rand.New(rand.NewPCG(1, 2))
	for _, move := range []struct {
		name  string
		event func(moves, length int) int
	}{
		{"next", func(moves, length int) int { return (length/3 + moves) % length }},
		{"back", func(moves, length int) int { return length - 1 - (2*length/3+moves)%length }},
		{"jump", func(_, length int) int { return random.IntN(length) }},
	} {
		b.Run(move.name, func(b *testing.B) {
			small, large := newDisplay(twoSteps), newDisplay(million)
			for moves := 0; b.Loop(); moves++ {
				small.show(move.event(moves, small.length))
				large.show(move.event(moves, large.length))
			}
			b.ReportMetric(float64(small.whole.Microseconds())/float64(b.N), "µs/small")
			b.ReportMetric(float64(large.whole)/float64(small.whole), "large/small")
			b.ReportMetric(float64(large.drawing)/float64(small.drawing), "large/small-panes")
		})
	}
}
