//go:build linux

package cli

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"reentry/tui/internal/testkit/harness"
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
			b.ReportMetric(float64(long.bytes)/(1<<20), "MB/all-processes")
		})
	}
}

// BenchmarkWideRun times 10,000 parallel steps against 1,000.
func BenchmarkWideRun(b *testing.B) {
	call := harness.WithGo(b, "run", program(b, "wide.go"), "--json")
	runLong(b, call, 1)
	var narrow, wide cost
	for b.Loop() {
		narrow.add(runLong(b, call, 1000))
		wide.add(runLong(b, call, 10_000))
	}
	b.ReportMetric(wide.time.Seconds()/float64(b.N), "s/10000-steps")
	b.ReportMetric(wide.time.Seconds()/narrow.time.Seconds(), "x-1000-steps")
}

// BenchmarkLongJavaScript times 1,000 steps in JavaScript against the same in Go.
func BenchmarkLongJavaScript(b *testing.B) {
	inGo, inJS := harness.WithGo(b, "run", program(b, "long.go"), "--json"), harness.WithGo(b, "run", program(b, "long.js"), "--json")
	runLong(b, inGo, 1)
	var goCost, jsCost cost
	for b.Loop() {
		goCost.add(runLong(b, inGo, 1000))
		jsCost.add(runLong(b, inJS, 1000))
	}
	b.ReportMetric(jsCost.time.Seconds()/float64(b.N), "s/1000-steps")
	b.ReportMetric(jsCost.time.Seconds()/goCost.time.Seconds(), "x-go")
	b.ReportMetric(float64(jsCost.bytes)/(1<<20), "MB/all-processes")
}

type cost struct {
	time   time.Duration
	events int
	bytes  int
}

func (c *cost) add(more cost) {
	*c = cost{c.time + more.time, c.events + more.events, max(c.bytes, more.bytes)}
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
	took, peak := measure(b, cmd)
	written, err := os.ReadFile(out.Name())
	if sum := fmt.Sprintf(`"text":"sum %d"`, steps*(steps-1)/2); err != nil || !bytes.Contains(written, []byte(sum)) {
		b.Fatalf("the trace has no %s: %v", sum, err)
	}
	return cost{took, bytes.Count(written, []byte("\n")), peak}
}

// measure runs a command, and returns its time and the most bytes of memory that its processes had.
func measure(b *testing.B, cmd *exec.Cmd) (took time.Duration, peak int) {
	began := time.Now()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	var sampling sync.WaitGroup
	sampling.Go(func() {
		for now := 1; now > 0; time.Sleep(20 * time.Millisecond) {
			now = resident(strconv.Itoa(cmd.Process.Pid))
			peak = max(peak, now)
		}
	})
	err := cmd.Wait()
	took = time.Since(began)
	if sampling.Wait(); err != nil {
		b.Fatal(err)
	}
	return took, peak
}

// resident returns the bytes of memory of a process and its children together.
func resident(pid string) int {
	var size, pages int
	statm, _ := os.ReadFile("/proc/" + pid + "/statm") // 0 once it is gone
	_, _ = fmt.Sscan(string(statm), &size, &pages)
	total := pages * os.Getpagesize()
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += resident(child)
		}
	}
	return total
}
