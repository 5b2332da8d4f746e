package sim_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
	"time"

	"reentry/sim"
	"reentry/tracer"
)

const day = 24 * time.Hour

type testClock struct {
	now   time.Time
	slept []time.Duration
}

func newClock() *testClock { return &testClock{now: time.Unix(1e9, 0)} }

func (c *testClock) Now() time.Time        { return c.now }
func (c *testClock) Sleep(d time.Duration) { c.slept = append(c.slept, d) }

func TestRetries(t *testing.T) {
	for name, test := range map[string]struct {
		failures int
		err      error
		want     string
		slept    []time.Duration
	}{
		"recovered": {2, io.EOF, "<nil>", []time.Duration{time.Second, 2 * time.Second}},
		"exhausted": {9, io.EOF, "attempt 4: EOF", []time.Duration{time.Second, 2 * time.Second, 4 * time.Second}},
		"permanent": {9, sim.Permanent(io.EOF), "attempt 1: EOF", nil},
	} {
		t.Run(name, func(t *testing.T) {
			underEach(t, interrupts, func(t *testing.T, opts sim.Options) {
				clock, attempts := newClock(), 0
				opts.Clock = clock
				workflow := func(ctx *sim.Context) error {
					_, err := sim.Step(ctx, "a", func() (int, error) {
						if attempts++; attempts <= test.failures {
							return 0, fmt.Errorf("attempt %d: %w", attempts, test.err)
						}
						return 1, nil
					}, sim.Retry(4, time.Second))
					return err
				}
				trace, err := traced(t, opts, workflow)
				replayed := sim.Run(workflow, opts)
				if fmt.Sprint(err) != test.want || fmt.Sprint(replayed) != test.want || !slices.Equal(clock.slept, test.slept) ||
					attempts != len(test.slept)+1 || len(eventsOf(trace, tracer.MemoSave)) != 1 {
					t.Errorf("got %v, then %v, after %d attempts and sleeping %v", err, replayed, attempts, clock.slept)
				}
			})
		})
	}
}

func TestSleepCountsFromWhenItWasFirstReached(t *testing.T) {
	underEach(t, append(interrupts, "resume"), func(t *testing.T, opts sim.Options) {
		clock := newClock()
		opts.Clock = clock
		workflow := func(ctx *sim.Context) error { return sim.Sleep(ctx, "nap", 3*day) }
		want := sim.WaitingError{Step: "nap", Until: clock.now.Add(3 * day)}
		for range 3 {
			if waiting, ok := errors.AsType[*sim.WaitingError](sim.Run(workflow, opts)); !ok || *waiting != want {
				t.Fatalf("at %v got %v", clock.now, waiting)
			}
			clock.now = clock.now.Add(day)
		}
		if got := story(eventsOf(completed(t, opts, workflow), tracer.Woke, tracer.MemoSave, tracer.MemoHit)); got != "woke:nap memo_save:nap memo_hit:nap" {
			t.Errorf("got %s", got)
		}
	})
}

func TestEachSignalGoesToOneWait(t *testing.T) {
	underEach(t, interrupts, func(t *testing.T, opts sim.Options) {
		clock := newClock()
		opts.Clock = clock
		send := func(name, value string) {
			opts.Inbox = append(opts.Inbox, sim.Signal{Name: name, Value: []byte(value), At: clock.now})
		}
		var got []string
		workflow := func(ctx *sim.Context) error {
			var votes []string
			for range 3 {
				vote, err := sim.Wait[string](ctx, "vote", day)
				if errors.Is(err, sim.ErrTimeout) {
					vote = "none"
				}
				votes = append(votes, vote)
			}
			got = votes
			return nil
		}

		send("other", `"ignored"`)
		send("vote", `"early"`)
		if waiting, ok := errors.AsType[*sim.WaitingError](sim.Run(workflow, opts)); !ok || !waiting.Event {
			t.Fatalf("got %v", waiting)
		}
		clock.now = clock.now.Add(2 * day)
		send("vote", `"late"`)
		if err := sim.Run(workflow, opts); err != nil || !slices.Equal(got, []string{"early", "none", "late"}) {
			t.Errorf("got %v and %v", err, got)
		}
	})
}

func TestWaitDoesNotHoldUpAnotherBranch(t *testing.T) {
	underEach(t, forBranches, func(t *testing.T, opts sim.Options) {
		trace, err := traced(t, opts, func(ctx *sim.Context) error {
			done := make(chan error)
			go func() { done <- sim.Sleep(ctx, "nap", day) }()
			_, _ = sim.Step(ctx, "a", constant(1))
			_, _ = sim.Step(ctx, "b", constant(2))
			return <-done
		})
		if _, waiting := errors.AsType[*sim.WaitingError](err); !waiting || trace.Summary.StepsRun != 2 {
			t.Errorf("got %v after %+v", err, trace.Summary)
		}
	})
}

func TestAWaitThatWantsNoValueTakesAny(t *testing.T) {
	err := sim.Run(func(ctx *sim.Context) error {
		_, err := sim.Wait[struct{}](ctx, "go", day)
		return err
	}, sim.Options{Inbox: []sim.Signal{{Name: "go", Value: []byte("true")}}})
	if err != nil {
		t.Error(err)
	}
}
