package order

import (
	"errors"
	"time"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	err := do(ctx, "charge")
	if err != nil {
		return err
	}
	err = sim.Sleep(ctx, "restock", 72*time.Hour)
	if err == nil {
		err = do(ctx, "ship")
	}
	if errors.Is(err, sim.ErrCancelled) {
		return errors.Join(
			do(ctx, "refund"), do(ctx, "mail"))
	}
	return err
}

// do calls an outside service, in a step.
func do(ctx *sim.Context, id string) error {
	call := func() (string, error) {
		sim.Effect(ctx, id, "order-17")
		return "done", nil
	}
	_, err := sim.Step(ctx, id, call)
	return err
}
