package sim_test

import (
	"math/big"
	"strings"
	"sync"
	"testing"
	"time"

	"reentry/sim"
	"reentry/tracer"
)

func TestStepInAStep(t *testing.T) {
	for name, call := range map[string]func(func()){
		"directly": func(f func()) { f() },
		"two goroutines down": func(f func()) {
			var outer sync.WaitGroup
			outer.Go(func() {
				var inner sync.WaitGroup
				inner.Go(f)
				inner.Wait()
			})
			outer.Wait()
		},
	} {
		t.Run(name, func(t *testing.T) {
			underEach(t, interrupts, func(t *testing.T, opts sim.Options) {
				var line int
				trace, err := traced(t, opts, func(ctx *sim.Context) error {
					_, err := sim.Step(ctx, "outer", func() (n int, err error) {
						line = nextLine()
						call(func() { n, err = sim.Step(ctx, "inner", constant(1)) })
						return n, err
					}, sim.Retry(3, time.Hour))
					return err
				})
				nested := warnings(trace, "nested-step")
				if err == nil || !strings.Contains(err.Error(), `"inner" was refused`) || len(nested) != 1 || nested[0].Line != line {
					t.Errorf("got %v and %+v", err, nested)
				}
			})
		})
	}
}

func TestStepInADefer(t *testing.T) {
	underEach(t, interrupts, func(t *testing.T, opts sim.Options) {
		trace := completed(t, opts, func(ctx *sim.Context) error {
			defer func() { _, _ = sim.Step(ctx, "tidy", constant(0)) }()
			_, _ = sim.Step(ctx, "a", constant(1))
			_, err := sim.Step(ctx, "b", constant(2))
			return err
		})
		unwinds := opts.Interrupt != sim.Park && opts.Interrupt != sim.Channel
		if late := warnings(trace, "late-step"); unwinds != (len(late) == 1) || warnings(trace, "swallowed") != nil {
			t.Errorf("warnings: %+v", eventsOf(trace, tracer.Warning))
		}
		if got := story(eventsOf(trace, tracer.StepRun)); got != "step_run:a step_run:b step_run:tidy" {
			t.Errorf("got %s", got)
		}
	})
}

type account struct {
	Name    string
	balance int
}

type embedding struct {
	account
	Secret string `json:"-"`
}

func lossOf[T any](t *testing.T, result T) string {
	t.Helper()
	trace, _ := traced(t, sim.Options{Interrupt: sim.Goexit}, func(ctx *sim.Context) error {
		_, err := sim.Step(ctx, "a", constant(result))
		return err
	})
	var text string
	for _, warning := range eventsOf(trace, tracer.Warning) {
		text += string(warning.Code) + ": " + warning.Text
	}
	return text
}

func TestLossyResult(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{lossOf(t, account{"a", 1}), "field balance is unexported"},
		{lossOf(t, map[string][]*account{"k": {nil, {balance: 1}}}), "field balance is unexported"},
		{lossOf(t, embedding{account: account{balance: 1}}), "field balance is unexported"},
		{lossOf[any](t, int64(1<<53+1)), "9007199254740993 is held in an any"},
		{lossOf(t, map[string]any{"ids": []uint64{1 << 63}}), "is held in an any"},
		{lossOf(t, "\xff"), "not UTF-8"},
		{lossOf[interface{ String() string }](t, time.Second), "cannot be decoded"},
	} {
		if !strings.HasPrefix(test.got, "lossy-result") || !strings.Contains(test.got, test.want) {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}

func TestSoundResultsGetNoWarning(t *testing.T) {
	for i, got := range []string{
		lossOf(t, account{Name: "a"}),
		lossOf(t, embedding{account{Name: "a"}, "left out on purpose"}),
		lossOf(t, struct{ At time.Time }{time.Now()}),
		lossOf(t, map[string]any{"n": 1, "at": time.Now(), "none": nil, "bytes": []byte{0xff}}),
		lossOf(t, int64(1<<53+1)),
		lossOf(t, big.NewInt(7)),
		lossOf[any](t, nil),
	} {
		if got != "" {
			t.Errorf("result %d: %s", i, got)
		}
	}
}
