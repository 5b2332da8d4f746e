package census_test

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"reentry/sim"
	"reentry/sim/testkit/alone"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

func one() (int, error) { return 1, nil }

func TestOnlyAWaitOutsideAStepIsRealTime(t *testing.T) { alone.Run(t, testRealTime) }

// Here the sleeps are what is tested.
func testRealTime(t *testing.T) {
	const nap = 400 * time.Millisecond
	_, _, here, _ := runtime.Caller(0)
	for line, wait := range map[int]func(*sim.Context){
		here + 2: func(*sim.Context) { time.Sleep(nap) },
		here + 3: func(*sim.Context) { <-time.After(nap) },
		0: func(ctx *sim.Context) {
			time.Sleep(time.Millisecond)
			_, _ = sim.Step(ctx, "a", func() (int, error) { time.Sleep(nap); return one() })
		},
	} {
		got := 0
		recorder := tracer.NewRecorder(func(e tracer.Event) {
			if e.Code == "real-time" {
				got = e.Line
			}
		})
		err := sim.Run(func(ctx *sim.Context) error { wait(ctx); return nil }, sim.Options{Interrupt: sim.Goexit, Recorder: recorder})
		if recorder.Close(); err != nil || got != line {
			t.Errorf("got %v and a warning on line %d, want line %d", err, got, line)
		}
	}
}

func TestEveryBranchOfAWideRunIsFound(t *testing.T) {
	branches := sweep.ForRelease(500, 3000)
	var trace tracer.Trace
	recorder := tracer.NewRecorder(trace.Append)
	err := sim.Run(func(ctx *sim.Context) error {
		var all sync.WaitGroup
		for i := range branches {
			all.Go(func() { _, _ = sim.Step(ctx, fmt.Sprint(i), one) })
		}
		all.Wait()
		return nil
	}, sim.Options{Recorder: recorder})
	if recorder.Close(); err != nil || trace.Summary.Runs != 2 || trace.Summary.StepsRun != branches {
		t.Errorf("got %v and %+v", err, trace.Summary)
	}
}

func TestABranchThatNeverBlocksDoesNotHangTheRun(t *testing.T) { alone.Run(t, testBusyBranch) }

func testBusyBranch(t *testing.T) {
	var done atomic.Bool
	defer done.Store(true)
	result := 0
	err := sim.Run(func(ctx *sim.Context) (err error) {
		if result, err = sim.Step(ctx, "a", one); err == nil {
			go func() {
				for !done.Load() {
					runtime.Gosched()
				}
			}()
		}
		return err
	}, sim.Options{Interrupt: sim.Goexit})
	if err != nil || result != 1 {
		t.Errorf("got %d, %v", result, err)
	}
}
