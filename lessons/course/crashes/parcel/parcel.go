package parcel

import (
	"errors"
	"time"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	_, err := sim.Step(ctx, "charge",
		bank(ctx, "charge $40", "order-17"))
	if err != nil {
		return err
	}
	_, err = sim.Wait[bool](ctx,
		"delivery", 72*time.Hour)
	if errors.Is(err, sim.ErrTimeout) {
		_, err = sim.Step(ctx, "refund",
			bank(ctx, "refund $40", ""))
	}
	return err
}

func bank(
	ctx *sim.Context, request, key string,
) func() (string, error) {
	return func() (string, error) {
		sim.Effect(ctx, request, key)
		return "done", nil
	}
}
