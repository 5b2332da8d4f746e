//go:build linux

package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"reentry/tui/internal/testkit/harness"
)

var chains = map[string]string{
	"js": `async function workflow(step) {
	for (let i = 0; i < %d; i++) await step.run("s" + i, () => effect("store", "k" + i));
}`,
	"go": `package w
import ("fmt"; "reentry/sim")
func Workflow(ctx *sim.Context) (err error) {
	for i := 0; i < %d && err == nil; i++ {
		_, err = sim.Step(ctx, fmt.Sprint("s", i), func() (int, error) { sim.Effect(ctx, "store", fmt.Sprint(i)); return i, nil })
	}
	return err
}`,
}

// BenchmarkVerify sets all of reentry verify against loops over reentry run --do,
// one on each core. The file is built beforehand.
func BenchmarkVerify(b *testing.B) {
	for _, language := range []string{"js", "go"} {
		for _, steps := range []int{5, 50, 500} {
			b.Run(fmt.Sprint(language, "/", steps, "-steps"), func(b *testing.B) {
				file := filepath.Join(b.TempDir(), "w."+language)
				if err := os.WriteFile(file, fmt.Appendf(nil, chains[language], steps), 0o600); err != nil {
					b.Fatal(err)
				}
				single := harness.WithGo(b, "run", file, "--timeout", "5m", "--do", "crash between s2", "--do", "run")
				runOnEachCore(b, single, 1)
				for b.Loop() {
					const rounds = 3
					began := time.Now()
					runOnEachCore(b, single, rounds)
					baseline := float64(rounds*runtime.GOMAXPROCS(0)) / time.Since(began).Seconds()
					reportVerify(b, again(single, "verify", file, "--json"), baseline)
				}
			})
		}
	}
}

// again returns the same program and environment, with other arguments.
func again(call *exec.Cmd, args ...string) *exec.Cmd {
	cmd := exec.Command(call.Path, args...)
	cmd.Env = call.Environ()
	return cmd
}

func runOnEachCore(b *testing.B, call *exec.Cmd, rounds int) {
	var loops sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		loops.Go(func() {
			for range rounds {
				if err := again(call, call.Args[1:]...).Run(); err != nil {
					b.Error(err)
				}
			}
		})
	}
	loops.Wait()
}

func reportVerify(b *testing.B, cmd *exec.Cmd, baseline float64) {
	var out bytes.Buffer
	cmd.Stdout = &out
	took, peak := measure(b, cmd)
	var summary struct{ Schedules, Planned float64 }
	if err := json.Unmarshal(out.Bytes(), &summary); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(took.Seconds(), "s")
	b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
	b.ReportMetric(summary.Schedules, "schedules")
	b.ReportMetric(summary.Planned, "planned")
	b.ReportMetric(summary.Schedules/took.Seconds()/baseline, "x-run")
	b.ReportMetric(float64(peak)/(1<<20), "MB/all-processes")
}
