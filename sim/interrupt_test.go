package sim_test

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"reentry/sim"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

type twoSteps struct {
	guardFetch             bool
	defers                 atomic.Int32
	result                 []int
	fetchLine, processLine atomic.Int32
}

func (w *twoSteps) workflow(ctx *sim.Context) (err error) {
	defer w.defers.Add(1)
	data := w.fetch(ctx)
	w.processLine.Store(int32(nextLine()))
	w.result, err = sim.Step(ctx, "process", func() (doubled []int, _ error) {
		for _, n := range data {
			doubled = append(doubled, 2*n)
		}
		return doubled, nil
	})
	return err
}

func (w *twoSteps) fetch(ctx *sim.Context) (data []int) {
	defer func() {
		if w.guardFetch && recover() != nil {
			data = []int{0}
		}
	}()
	w.fetchLine.Store(int32(nextLine()))
	data, _ = sim.Step(ctx, "fetch", constant([]int{1, 2, 3}))
	return data
}

func TestWhatEachInterruptLeaves(t *testing.T) {
	for interrupt, want := range map[sim.Interrupt]struct{ finalized, left, defers int }{
		sim.Panic: {5, 0, 3}, sim.Guarded: {5, 0, 3}, sim.Goexit: {5, 0, 3},
		sim.Channel: {3, 2, 1}, sim.Park: {3, 2, 1}, "select": {5, 2, 1},
	} {
		t.Run(string(interrupt), func(t *testing.T) {
			for range sweep.ForRelease(2, 20) {
				var w twoSteps
				trace := completed(t, sim.Options{Interrupt: interrupt}, w.workflow)
				summary := tracer.Summary{Runs: 3, StepsRun: 2, MemoHits: 3, Promises: 5, Finalized: want.finalized, GoroutinesLeft: want.left}
				if trace.Summary != summary || int(w.defers.Load()) != want.defers || !slices.Equal(w.result, []int{2, 4, 6}) {
					t.Fatalf("got %+v, %d defers and %v; want %+v and %d defers", trace.Summary, w.defers.Load(), w.result, summary, want.defers)
				}
			}
		})
	}
}

func TestOrderOfEvents(t *testing.T) {
	const last = " enter memo_hit:a return exited"
	for interrupt, want := range map[sim.Interrupt]string{
		sim.Park:    "enter memo_miss:a interrupt:a parked step_run:a memo_save:a" + last,
		sim.Channel: "enter memo_miss:a parked step_run:a memo_save:a interrupt:a" + last,
		sim.Panic:   "enter memo_miss:a step_run:a memo_save:a interrupt:a exited" + last,
		sim.Goexit:  "enter memo_miss:a step_run:a memo_save:a interrupt:a exited" + last,
		"resume":    "enter memo_miss:a parked step_run:a memo_save:a resume:a return exited",
	} {
		// Goroutines that other tests leaked make dumps rare, unless the run starts one of its own.
		trace := completed(t, sim.Options{Interrupt: interrupt}, func(ctx *sim.Context) error {
			go func() {}()
			_, err := sim.Step(ctx, "a", constant(1))
			return err
		})
		got := story(eventsOf(trace, tracer.Enter, tracer.MemoMiss, tracer.MemoHit, tracer.Interrupt, tracer.Resume,
			tracer.Parked, tracer.StepRun, tracer.MemoSave, tracer.Return, tracer.Exited))
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", interrupt, got, want)
		}
	}
}

func TestParkedGoroutinesAreWhereTheRuntimeSays(t *testing.T) {
	var w twoSteps
	trace := completed(t, sim.Options{}, w.workflow)
	entries, parked := eventsOf(trace, tracer.Enter), eventsOf(trace, tracer.Parked)
	if len(parked) != 2 {
		t.Fatalf("parked: %+v", parked)
	}
	for run, line := range []int32{w.fetchLine.Load(), w.processLine.Load()} {
		g := parked[run]
		if g.Run != run || g.Goroutine != entries[run].Goroutine || g.Line != int(line) || g.State != "chan receive" ||
			!strings.Contains(g.Stack, "parking).stop") {
			t.Errorf("run %d should be parked on line %d: %+v", run, line, g)
		}
	}
	for _, hit := range eventsOf(trace, tracer.MemoHit) {
		if hit.Goroutine != entries[hit.Run].Goroutine || hit.Step == "fetch" && hit.Line != int(w.fetchLine.Load()) {
			t.Errorf("hit in the wrong place: %+v", hit)
		}
	}
	if leak := warnings(trace, "leak"); len(leak) != 1 || !strings.HasPrefix(leak[0].Text, "2 goroutines are left, at lines ") {
		t.Errorf("leak: %+v", leak)
	}
}

func TestRecoverAroundAStep(t *testing.T) {
	underEach(t, interrupts, func(t *testing.T, opts sim.Options) {
		w := twoSteps{guardFetch: true}
		swallowed := warnings(completed(t, opts, w.workflow), "swallowed")

		want, panics := "[2,4,6]", opts.Interrupt == sim.Panic || opts.Interrupt == sim.Guarded
		if opts.Interrupt == sim.Panic {
			want = "[0]"
		}
		if saved, _ := opts.Memo.Load(sim.Key{ID: "process"}); string(saved.Value) != want {
			t.Errorf("process saved %s, want %s", saved.Value, want)
		}
		if panics != (len(swallowed) == 1) || panics && swallowed[0].Line != int(w.fetchLine.Load()) {
			t.Errorf("swallowed: %+v", swallowed)
		}
	})
}

func TestRecoverAroundTheWholeWorkflow(t *testing.T) {
	errRecovered := errors.New("recovered")
	underEach(t, interrupts, func(t *testing.T, opts sim.Options) {
		_, err := traced(t, opts, func(ctx *sim.Context) (err error) {
			defer func() {
				if recover() != nil {
					err = errRecovered
				}
			}()
			_, err = sim.Step(ctx, "a", constant(1))
			return err
		})
		if failed := errors.Is(err, errRecovered); failed != (opts.Interrupt == sim.Panic) || !failed && err != nil {
			t.Errorf("got %v", err)
		}
	})
}

func TestUnknownInterrupt(t *testing.T) {
	err := sim.Run(func(*sim.Context) error { panic("entered") }, sim.Options{Interrupt: "throw"})
	if err == nil || !strings.Contains(err.Error(), `"throw"`) {
		t.Errorf("got %v", err)
	}
}
