//go:build unix

package tui

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"

	"reentry/sim/testkit/testbin"
	"reentry/tracer"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/testkit/harness"
	"reentry/tui/internal/testkit/tracetest"
	"reentry/tui/internal/view/timeline"
)

// compare does a piece of work and its baseline in turn, and reports their
// median times and the ratio of those.
func compare(b *testing.B, baseline, work func() time.Duration) {
	var base, own []time.Duration
	for b.Loop() {
		base, own = append(base, baseline()), append(own, work())
	}
	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return times[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(base), "ms/baseline")
	b.ReportMetric(median(own), "ms")
	b.ReportMetric(median(own)/median(base), "x-baseline")
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

const wide, tall = 200, 60

// viewer opens a trace. Its function takes a message to the
// bytes for the terminal, through bubbletea's renderer.
func viewer(trace *tracer.Trace) func(tea.Msg) time.Duration {
	stack := screen.NewStack(screen.Look{}, stepper.NewViewer("trace", timeline.New(trace)))
	cells, terminal := uv.NewScreenBuffer(wide, tall), uv.NewTerminalRenderer(io.Discard, []string{"TERM=xterm-256color"})
	terminal.SetColorProfile(colorprofile.TrueColor)
	terminal.SetFullscreen(true)
	show := func(msg tea.Msg) time.Duration {
		return timed(func() {
			stack.Update(msg)
			cells.Clear()
			uv.NewStyledString(stack.View().Content).Draw(cells, cells.Bounds())
			terminal.Render(cells.RenderBuffer)
			_ = terminal.Flush() // to io.Discard
		})
	}
	show(tea.WindowSizeMsg{Width: wide, Height: tall})
	return show
}

func scrubTo(x int) tea.Msg { return tea.MouseClickMsg{X: x, Y: tall - 2, Button: tea.MouseLeft} }

// BenchmarkKeyToFrame makes a move in a trace of a million events. The baseline
// is the same move in the two-step trace. Each begins at a random place.
func BenchmarkKeyToFrame(b *testing.B) {
	short, long := viewer(tracetest.Recorded(b, "park")), viewer(tracetest.Loop(b, 1000))
	random := rand.New(rand.NewPCG(1, 2))
	anywhere := func() tea.Msg { return scrubTo(10 + random.IntN(wide-20)) }
	for _, move := range []struct {
		name string
		msg  func() tea.Msg
	}{
		{"next", func() tea.Msg { return harness.Key("right") }},
		{"back", func() tea.Msg { return harness.Key("left") }},
		{"jump", anywhere},
	} {
		in := func(show func(tea.Msg) time.Duration) func() time.Duration {
			return func() time.Duration {
				show(anywhere())
				return show(move.msg())
			}
		}
		b.Run(move.name, func(b *testing.B) { compare(b, in(short), in(long)) })
	}
}

// BenchmarkStart times a program on a terminal until its first frame is there.
// The baseline is the least that a bubbletea program can be.
func BenchmarkStart(b *testing.B) {
	minimal := testbin.New("minimal", "./tui/testdata/minimal").Path(b)
	until := func(text, path string, args ...string) func() time.Duration {
		return func() time.Duration {
			cmd := harness.Command(b, args...)
			cmd.Path = path
			var term *harness.Terminal
			defer func() { term.Close() }()
			return timed(func() {
				term = harness.Start(b, cmd, 80, 24)
				term.WaitFor(text)
			})
		}
	}
	baseline := until("first frame", minimal)
	b.Run("map", func(b *testing.B) { compare(b, baseline, until("q quit", harness.Binary(b))) })
	b.Run("lesson", func(b *testing.B) {
		compare(b, baseline, until("A run parks forever", harness.Binary(b), "replay"))
	})
}

const saved = `package %s

import (
	"fmt"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	n, err := sim.Step(ctx, "fetch", func() (int, error) { return %d, nil })
	if err == nil {
		n, err = sim.Step(ctx, "process", func() (int, error) { return 2 * n, nil })
		fmt.Println("answer", n, "end")
	}
	return err
}
`

// BenchmarkSaveToTrace saves a changed file under reentry play, and times it until
// the new trace is on the terminal. The baseline builds the same file with go build,
// with the same flags, and runs it untraced.
func BenchmarkSaveToTrace(b *testing.B) {
	write := func(path, text string) {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	version := rand.IntN(1e9) // a file that is in the build cache would cost nothing
	next := func(pkg, path string) (answer string) {
		version++
		write(path, fmt.Sprintf(saved, pkg, version))
		return fmt.Sprintf("answer %d end", 2*version)
	}

	module := b.TempDir()
	write(filepath.Join(module, "go.mod"), fmt.Sprintf("module bare\ngo 1.26.0\nrequire reentry v0.0.0\nreplace reentry => %q\n", testbin.Root()))
	write(filepath.Join(module, "main.go"), "package main\nimport \"reentry/sim\"\nfunc main() { sim.Run(Workflow, sim.Options{}) }\n")
	bare := func() time.Duration {
		return timed(func() {
			answer := next("main", filepath.Join(module, "workflow.go"))
			build := exec.Command("go", "build", "-C", module, "-mod=mod", "-ldflags=-s -w", "-o", "bare")
			out, err := build.CombinedOutput()
			if err == nil {
				out, err = exec.Command(filepath.Join(module, "bare")).Output()
			}
			if err != nil || !strings.Contains(string(out), answer) {
				b.Fatalf("%v: %s", err, out)
			}
		})
	}

	cmd := harness.WithGo(b, "play", "order.go")
	file := filepath.Join(cmd.Dir, "order.go")
	first := next("order", file)
	term := harness.Start(b, cmd, 160, 40)
	term.WaitFor(first)
	bare()
	compare(b, bare, func() time.Duration { return timed(func() { term.WaitFor(next("order", file)) }) })
}
