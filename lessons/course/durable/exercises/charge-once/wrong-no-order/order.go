package order

import (
	"reentry/sim"
)

const orderID = "order-17" //nolint:unused // not using it is this answer's bug

func Workflow(ctx *sim.Context) error {
	for _, item := range []string{"lamp", "shade"} {
		charge := func() (string, error) {
			key := item
			sim.Effect(ctx, "charge", key)
			return item, nil
		}
		_, err := sim.Step(ctx, "charge", charge)
		if err != nil {
			return err
		}
	}
	return nil
}
