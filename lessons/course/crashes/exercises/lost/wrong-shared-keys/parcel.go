package parcel

import (
	"errors"
	"time"

	"reentry/sim"
)

const order = "order-17"

func Workflow(ctx *sim.Context) error {
	_, err := sim.Step(ctx, "charge",
		call(ctx, "charge", order+"-charge"))
	if err != nil {
		return err
	}
	_, err = sim.Wait[bool](ctx,
		"delivery", 72*time.Hour)
	if !errors.Is(err, sim.ErrTimeout) {
		return err
	}
	_, err = sim.Step(ctx, "apologize",
		call(ctx, "apologize", "apology"))
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "refund",
		call(ctx, "refund", "refund"))
	return err
}

func call(
	ctx *sim.Context, service, key string,
) func() (string, error) {
	return func() (string, error) {
		sim.Effect(ctx, service, key)
		return "done", nil
	}
}
