package sim_test

import (
	"testing"

	"reentry/sim"
	"reentry/tracer"
)

func TestSelectIsWonByTheStepThatFinishedFirst(t *testing.T) {
	underEach(t, append(interrupts, "resume"), func(t *testing.T, opts sim.Options) {
		quickSaved := make(chan struct{})
		opts.Recorder = tracer.NewRecorder(func(e tracer.Event) {
			if e.Kind == tracer.MemoSave && e.Step == "quick" {
				close(quickSaved)
			}
		})
		var winners []string
		err := sim.Run(func(ctx *sim.Context) error {
			var winner string
			slow := func() (string, error) { <-quickSaved; return "slow", nil }
			_, err := sim.Select(ctx, sim.OnStep("slow", slow, &winner), sim.OnStep("quick", constant("quick"), &winner))
			_, _ = sim.Step(ctx, "note", func() (bool, error) { winners = append(winners, winner); return true, nil })
			winners = append(winners, winner)
			return err
		}, opts)
		if err != nil || len(winners) != 2 || winners[0] != "quick" || winners[1] != "quick" {
			t.Errorf("got %v and %v", err, winners)
		}
	})
}

func TestSelectWithNoCase(t *testing.T) {
	for _, cases := range [][]sim.Case{nil, {{}}} {
		if err := sim.Run(func(ctx *sim.Context) error { _, err := sim.Select(ctx, cases...); return err }, sim.Options{}); err == nil {
			t.Errorf("%d cases gave no error", len(cases))
		}
	}
}
