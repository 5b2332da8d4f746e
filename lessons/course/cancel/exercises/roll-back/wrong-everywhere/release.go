package release

import (
	"errors"
	"time"

	"reentry/sim"
)

var regions = []string{"asia", "europe", "america"}

func Workflow(ctx *sim.Context) error {
	for _, region := range regions {
		_, err := sim.Step(ctx, "deploy",
			deploy(ctx, region))
		if err != nil {
			return undo(ctx, regions, err)
		}
		err = sim.Sleep(ctx, "watch", time.Hour)
		if err != nil {
			return undo(ctx, regions, err)
		}
	}
	return nil
}

func undo(
	ctx *sim.Context, done []string, cause error,
) error {
	for _, region := range done {
		_, err := sim.Step(ctx, "revert",
			revert(ctx, region))
		cause = errors.Join(cause, err)
	}
	return cause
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
