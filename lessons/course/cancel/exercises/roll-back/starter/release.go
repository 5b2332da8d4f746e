package release

import (
	"time"

	"reentry/sim"
)

var regions = []string{"asia", "europe", "america"}

func Workflow(ctx *sim.Context) error {
	for _, region := range regions {
		_, err := sim.Step(ctx, "deploy",
			deploy(ctx, region))
		if err != nil {
			return err
		}
		err = sim.Sleep(ctx, "watch", time.Hour)
		if err != nil {
			return err
		}
	}
	return nil
}

// This simulates the servers. Don't change it.

type call = func() (string, error)

func deploy(ctx *sim.Context, region string) call {
	return tell(ctx, "deploy "+region)
}

func revert(ctx *sim.Context, region string) call {
	return tell(ctx, "revert "+region)
}

func tell(ctx *sim.Context, order string) call {
	return func() (string, error) {
		sim.Effect(ctx, order, "")
		return order, nil
	}
}

var _ = revert // until the workflow calls it
