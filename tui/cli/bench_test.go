//go:build linux

package cli

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"reentry/tui/internal/harness"
)

// BenchmarkLongRun times all of reentry run --json, under the default limits, for
// a workflow of 1,000 steps and one of 100. The file is built beforehand.
func BenchmarkLongRun(b *testing.B) {
	for _, interrupt := range []string{"panic", "channel", "park", "goexit"} {
		b.Run(interrupt, func(b *testing.B) {
			call := harness.WithGo(b, "run", program(b, "long.go"), "--interrupt", interrupt, "--json")
			runLong(b, call, 1)
			var short, long cost
			for b.Loop() {
				short.add(runLong(b, call, 100))
				long.add(runLong(b, call, 1000))
			}
			b.ReportMetric(long.time.Seconds()/float64(b.N), "s/1000-steps")
			b.ReportMetric(long.perEvent()/short.perEvent(), "x-per-event-at-100")
			b.ReportMetric(float64(long.kilobytes)/1024, "MB/largest-process")
		})
	}
}

type cost struct {
	time      time.Duration
	events    int
	kilobytes int64
}

func (c *cost) add(more cost) {
	*c = cost{c.time + more.time, c.events + more.events, max(c.kilobytes, more.kilobytes)}
}

func (c *cost) perEvent() float64 { return c.time.Seconds() / float64(c.events) }

func runLong(b *testing.B, call *exec.Cmd, steps int) cost {
	out, err := os.Create(filepath.Join(call.Dir, "trace.jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	defer out.Close() //nolint:errcheck // the child wrote it
	cmd := exec.Command(call.Path, call.Args[1:]...)
	cmd.Env, cmd.Stdout = append(call.Environ(), fmt.Sprint("STEPS=", steps)), out
	began := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatal(err)
	}
	took := time.Since(began)
	written, err := os.ReadFile(out.Name())
	if sum := fmt.Sprintf(`"text":"sum %d"`, steps*(steps-1)/2); err != nil || !bytes.Contains(written, []byte(sum)) {
		b.Fatalf("the trace has no %s: %v", sum, err)
	}
	return cost{took, bytes.Count(written, []byte("\n")), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss}
}
