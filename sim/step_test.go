package sim_test

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"reentry/sim"
	"reentry/tracer"
)

func TestStepErrorReplaysWithoutItsType(t *testing.T) {
	underEach(t, interrupts, func(t *testing.T, opts sim.Options) {
		trace, err := traced(t, opts, func(ctx *sim.Context) error {
			_, err := sim.Step(ctx, "read", func() (int, error) { return 7, io.EOF })
			return err
		})
		failure, saved := errors.AsType[*sim.StepError](err)
		if !saved || *failure != (sim.StepError{Step: "read", Message: "EOF"}) || errors.Is(err, io.EOF) || trace.Summary.StepsRun != 1 {
			t.Errorf("got %#v after %+v", err, trace.Summary)
		}
	})
}

func TestResultThatJSONCannotEncode(t *testing.T) {
	underEach(t, interrupts, func(t *testing.T, opts sim.Options) {
		trace, err := traced(t, opts, func(ctx *sim.Context) error {
			_, err := sim.Step(ctx, "pipe", constant(make(chan int)), sim.Retry(3, time.Hour))
			return err
		})
		if err == nil || !strings.Contains(err.Error(), `step "pipe" cannot be saved`) || trace.Summary.StepsRun != 1 {
			t.Errorf("got %v after %+v", err, trace.Summary)
		}
	})
}

func TestSavedResultOfAnotherType(t *testing.T) {
	memo := sim.MapMemo{{ID: "n"}: {Value: []byte(`"seven"`)}}
	err := sim.Run(func(ctx *sim.Context) error {
		_, err := sim.Step(ctx, "n", constant(7))
		return err
	}, sim.Options{Memo: memo})
	if err == nil || !strings.Contains(err.Error(), `step "n" does not fit its type`) {
		t.Errorf("got %v", err)
	}
}

func TestRepeatedID(t *testing.T) {
	underEach(t, interrupts, func(t *testing.T, opts sim.Options) {
		var got []int
		completed(t, opts, func(ctx *sim.Context) error {
			var squares []int
			for i := range 3 {
				square, _ := sim.Step(ctx, "square", constant(i*i))
				squares = append(squares, square)
			}
			got = squares
			return nil
		})
		if last, _ := opts.Memo.Load(sim.Key{ID: "square", Repeat: 2}); !slices.Equal(got, []int{0, 1, 4}) || string(last.Value) != "4" {
			t.Errorf("got %v, and the memo has %v", got, opts.Memo)
		}
	})
}

func TestWorkflowPanics(t *testing.T) {
	underEach(t, interrupts, func(t *testing.T, opts sim.Options) {
		var line int
		trace, err := traced(t, opts, func(ctx *sim.Context) error {
			_, _ = sim.Step(ctx, "a", constant(1))
			line = nextLine()
			panic("oh")
		})
		crash, crashed := errors.AsType[*sim.PanicError](err)
		if events := eventsOf(trace, tracer.Crash); !crashed || crash.Value != "oh" || len(events) != 1 || events[0].Line != line {
			t.Errorf("got %v and %+v, want a panic on line %d", err, events, line)
		}
	})
}

func TestWorkflowThatExitsIsNotDone(t *testing.T) {
	underEach(t, interrupts, func(t *testing.T, opts sim.Options) {
		_, err := traced(t, opts, func(*sim.Context) error { runtime.Goexit(); return nil })
		if err == nil || !strings.Contains(err.Error(), "without returning") {
			t.Errorf("got %v", err)
		}
	})
}

func TestStepPanics(t *testing.T) {
	underEach(t, append(interrupts, "resume"), func(t *testing.T, opts sim.Options) {
		var line int
		opts.Once = true
		trace, err := traced(t, opts, func(ctx *sim.Context) error {
			_, err := sim.Step(ctx, "a", func() (int, error) {
				line = nextLine()
				panic("oh")
			})
			return err
		})
		events := eventsOf(trace, tracer.Crash, tracer.MemoSave)
		if err == nil || err.Error() != "panic: oh" || story(events) != "crash" || events[0].Line != line {
			t.Errorf("got %v and %+v, want a panic on line %d", err, events, line)
		}
	})
}

func TestStepPanicCanBeRecovered(t *testing.T) {
	underEach(t, interrupts, func(t *testing.T, opts sim.Options) {
		trace := completed(t, opts, func(ctx *sim.Context) error {
			func() {
				defer func() {
					if value := recover(); value != nil && value != "oh" {
						panic(value)
					}
				}()
				_, _ = sim.Step(ctx, "a", func() (int, error) { panic("oh") })
			}()
			_, err := sim.Step(ctx, "b", constant(1))
			return err
		})
		if got := story(eventsOf(trace, tracer.StepRun, tracer.MemoSave)); got != "step_run:a step_run:b memo_save:b" || warnings(trace, "swallowed") != nil {
			t.Errorf("got %s, and warnings %+v", got, warnings(trace, "swallowed"))
		}
	})
}

func TestOnceMakesOneRun(t *testing.T) {
	underEach(t, interrupts, func(t *testing.T, opts sim.Options) {
		opts.Once = true
		var w twoSteps
		for call, want := range []error{sim.ErrUnfinished, sim.ErrUnfinished, nil} {
			if err := sim.Run(w.workflow, opts); !errors.Is(err, want) || len(opts.Memo.(sim.MapMemo)) != min(call+1, 2) {
				t.Fatalf("call %d gave %v, with %v", call, err, opts.Memo)
			}
		}
	})
}

type fullMemo struct{ sim.MapMemo }

func (fullMemo) Save(sim.Key, sim.Record) error { return io.ErrShortWrite }

func TestMemoThatCannotSave(t *testing.T) {
	underEach(t, append(interrupts, "resume"), func(t *testing.T, opts sim.Options) {
		opts.Memo = fullMemo{}
		var w twoSteps
		trace, err := traced(t, opts, w.workflow)
		if got := story(eventsOf(trace, tracer.StepRun, tracer.MemoSave)); !errors.Is(err, io.ErrShortWrite) || got != "step_run:fetch" {
			t.Errorf("got %v after %s", err, got)
		}
	})
}
