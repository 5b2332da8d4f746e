package sim_test

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"reentry/sim"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

// fanOut keeps the sum that each run saw after its three steps.
type fanOut struct {
	inStep func()
	mu     sync.Mutex
	sums   []int
}

func (f *fanOut) workflow(ctx *sim.Context) error {
	var branches sync.WaitGroup
	var results [3]int
	for i, id := range []string{"a", "b", "c"} {
		branches.Go(func() {
			results[i], _ = sim.Step(ctx, id, func() (int, error) { f.inStep(); return 1 << i, nil })
		})
	}
	branches.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sums = append(f.sums, results[0]+results[1]+results[2])
	return nil
}

func TestParkingExecutesBranchesTogether(t *testing.T) {
	for range sweep.ForRelease(2, 20) {
		var begun sync.WaitGroup // no step ends until all three have begun
		begun.Add(3)
		f := fanOut{inStep: func() { begun.Done(); begun.Wait() }}
		s := completed(t, sim.Options{}, f.workflow).Summary
		if s.Runs != 2 || s.StepsRun != 3 || s.GoroutinesLeft != 4 || !slices.Equal(f.sums, []int{7}) {
			t.Fatalf("got %+v and %v", s, f.sums)
		}
	}
}

func TestChannelTakesOneBranchARun(t *testing.T) {
	f := fanOut{inStep: func() {}}
	if s := completed(t, sim.Options{Interrupt: sim.Channel}, f.workflow).Summary; s.Runs != 4 || !slices.Equal(f.sums, []int{7}) {
		t.Errorf("got %+v and %v", s, f.sums)
	}
}

func TestGoexitLetsTheParentRunOn(t *testing.T) {
	f := fanOut{inStep: func() {}}
	trace := completed(t, sim.Options{Interrupt: sim.Goexit}, f.workflow)
	if !slices.Equal(f.sums, []int{0, 7}) || len(warnings(trace, "swallowed")) != 1 {
		t.Errorf("got %v and %+v", f.sums, eventsOf(trace, tracer.Warning))
	}
}

var forBranches = []sim.Interrupt{sim.Park, sim.Channel, sim.Goexit}

func TestStepFoundLateRunsOnce(t *testing.T) {
	underEach(t, forBranches, func(t *testing.T, opts sim.Options) {
		var runs atomic.Int32
		secondRun := make(chan struct{})
		trace := completed(t, opts, func(ctx *sim.Context) error {
			if runs.Add(1) == 2 {
				close(secondRun)
			}
			done := make(chan bool)
			go func() { _, _ = sim.Step(ctx, "early", constant(1)); done <- true }()
			go func() { <-secondRun; _, _ = sim.Step(ctx, "late", constant(2)); done <- true }()
			_, _ = <-done, <-done
			return nil
		})
		if steps := eventsOf(trace, tracer.StepRun); story(steps) != "step_run:early step_run:late" || steps[1].Run != 1 {
			t.Errorf("got %+v", steps)
		}
	})
}

func TestBranchThatOutlivesTheReturnIsNotLost(t *testing.T) {
	underEach(t, forBranches, func(t *testing.T, opts sim.Options) {
		trace := completed(t, opts, func(ctx *sim.Context) error {
			go func() {
				time.Sleep(2 * time.Millisecond) // the sleep is what is tested
				_, _ = sim.Step(ctx, "audit", constant(1))
			}()
			return nil
		})
		if got := story(eventsOf(trace, tracer.StepRun, tracer.MemoHit)); got != "step_run:audit memo_hit:audit" {
			t.Errorf("got %s", got)
		}
	})
}

func TestWaitOutsideAStepIsNotTheEnd(t *testing.T) {
	underEach(t, interrupts, func(t *testing.T, opts sim.Options) {
		trace := completed(t, opts, func(ctx *sim.Context) error {
			<-time.After(2 * time.Millisecond) // the wait is what is tested
			_, err := sim.Step(ctx, "a", constant(1))
			return err
		})
		if s := trace.Summary; s.Runs != 2 || s.StepsRun != 1 {
			t.Errorf("got %+v", s)
		}
	})
}

func TestOwnGoroutineIsALeak(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	var line int
	trace := completed(t, sim.Options{Interrupt: sim.Goexit}, func(*sim.Context) error {
		line = nextLine()
		go func() { go func() { <-release }() }()
		return nil
	})
	if leak := warnings(trace, "leak"); len(leak) != 1 || leak[0].Count != 1 || leak[0].Line != line {
		t.Errorf("got %+v", leak)
	}
}

func TestWorkflowsSideBySide(t *testing.T) {
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			f := fanOut{inStep: func() {}}
			if err := sim.Run(f.workflow, sim.Options{}); err != nil || !slices.Equal(f.sums, []int{7}) {
				t.Errorf("got %v and %v", err, f.sums)
			}
		})
	}
	all.Wait()
}
