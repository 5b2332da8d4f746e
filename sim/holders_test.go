package sim_test

import (
	"fmt"
	"slices"
	"testing"

	"reentry/sim"
	"reentry/sim/internal/replay"
	"reentry/sim/testkit/alone"
	"reentry/tracer"
)

func load(ctx *sim.Context) { _, _ = sim.Step(ctx, "fetch", constant(1)) }

func loading(ctx *sim.Context) error {
	load(ctx)
	return nil
}

type withHolders struct{ sim.MapMemo }

func (withHolders) Settings() replay.Settings { return replay.Settings{Holders: true} }

func TestAParkedGoroutineHoldsItsPromise(t *testing.T) { alone.Run(t, testHolders) }

func testHolders(t *testing.T) {
	underEach(t, append(interrupts, "select"), func(t *testing.T, opts sim.Options) {
		opts.Memo = withHolders{sim.MapMemo{}}
		trace := completed(t, opts, loading)
		held := eventsOf(trace, tracer.Held, tracer.HeapSkipped)
		if len(held) != trace.Summary.Promises-trace.Summary.Finalized || (len(held) > 0) != (opts.Interrupt == sim.Park || opts.Interrupt == sim.Channel) {
			t.Fatalf("got %+v after %+v", held, trace.Summary)
		}
		want := []string{fmt.Sprint("goroutine ", eventsOf(trace, tracer.Enter)[0].Goroutine), "loading", "load", "Step", `promise "fetch"`}
		if len(held) > 0 && !slices.Equal(held[0].Path(), want) {
			t.Errorf("got %q (%s), want %q", held[0].Path(), held[0].Text, want)
		}
	})
}
