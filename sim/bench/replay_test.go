package bench

import (
	"encoding/json"
	"fmt"
	"strconv"
	"testing"

	"reentry/sim"
	"reentry/tracer"
)

const steps = 1000

// A pass enters a workflow afresh, and replays it to its end from what was
// saved in memory. Step i saved the integer i, and the workflow adds them up.
type pass func() (sum int, err error)

// The baselines come first, for the others are reported as ratios to them.
var engines = []struct {
	name    string
	prepare func(steps int) (pass, error)
}{
	{"bare", bare},
	{"go-workflows", goWorkflows},
	{"temporal", temporal},
	{"sim", untraced},
	{"sim-traced", traced},
}

func (p pass) check(t testing.TB, steps int) {
	if sum, err := p(); err != nil || sum != steps*(steps-1)/2 {
		t.Fatalf("%d steps gave %d, %v", steps, sum, err)
	}
}

func TestEachEngineReplays(t *testing.T) {
	for _, engine := range engines {
		t.Run(engine.name, func(t *testing.T) {
			replay, err := engine.prepare(7)
			if err != nil {
				t.Fatal(err)
			}
			replay.check(t, 7)
			replay.check(t, 7)
		})
	}
}

func BenchmarkReplay(b *testing.B) {
	perStep := map[string]float64{}
	for _, engine := range engines {
		b.Run(engine.name, func(b *testing.B) {
			replay, err := engine.prepare(steps)
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				replay.check(b, steps)
			}
			own := float64(b.Elapsed().Nanoseconds()) / float64(b.N*steps)
			perStep[engine.name] = own
			b.ReportMetric(own, "ns/step")
			if baseline := perStep["bare"]; baseline > 0 {
				b.ReportMetric(own/baseline, "x-bare")
			}
			if baseline := perStep["go-workflows"]; baseline > 0 {
				b.ReportMetric(baseline/own, "x-faster-than-go-workflows")
			}
		})
	}
}

func stepIDs(steps int) []string {
	ids := make([]string, steps)
	for i := range ids {
		ids[i] = "step-" + strconv.Itoa(i)
	}
	return ids
}

// bare is the least that any replay must do.
func bare(steps int) (pass, error) {
	ids, memo := stepIDs(steps), map[string][]byte{}
	for i, id := range ids {
		memo[id] = []byte(strconv.Itoa(i))
	}
	return func() (sum int, err error) {
		for _, id := range ids {
			var n int
			if err := json.Unmarshal(memo[id], &n); err != nil {
				return 0, err
			}
			sum += n
		}
		return sum, nil
	}, nil
}

// simPass fills a memo by really running the workflow.
func simPass(steps int) (func(*tracer.Recorder) (int, error), error) {
	var sum int
	ids, memo := stepIDs(steps), sim.MapMemo{}
	workflow := func(ctx *sim.Context) error {
		sum = 0
		for i, id := range ids {
			n, err := sim.Step(ctx, id, func() (int, error) { return i, nil })
			if err != nil {
				return err
			}
			sum += n
		}
		return nil
	}
	replay := func(recorder *tracer.Recorder) (int, error) {
		err := sim.Run(workflow, sim.Options{Memo: memo, Once: true, Recorder: recorder})
		return sum, err
	}
	// Goexit leaves no goroutines to slow the collector for the other engines.
	return replay, sim.Run(workflow, sim.Options{Memo: memo, Interrupt: sim.Goexit})
}

func untraced(steps int) (pass, error) {
	replay, err := simPass(steps)
	return func() (int, error) { return replay(nil) }, err
}

// traced keeps each hit in a trace, with its line, and puts a finalizer on each promise.
func traced(steps int) (pass, error) {
	replay, err := simPass(steps)
	return func() (int, error) {
		var trace tracer.Trace
		recorder := tracer.NewRecorder(trace.Append)
		sum, err := replay(recorder)
		recorder.Close()
		if hits := trace.Summary.MemoHits; err == nil && hits != steps {
			err = fmt.Errorf("the trace has %d hits", hits)
		}
		return sum, err
	}, err
}
