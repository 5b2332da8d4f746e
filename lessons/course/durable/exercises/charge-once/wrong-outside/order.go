package order

import (
	"crypto/rand"

	"reentry/sim"
)

const orderID = "order-17"

func Workflow(ctx *sim.Context) error {
	for _, item := range []string{"lamp", "shade"} {
		key := orderID + "-" + rand.Text()
		charge := func() (string, error) {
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
