package order

import "reentry/sim"

func Workflow(ctx *sim.Context) error {
	_, err := sim.Step(ctx, "reserve", reserve)
	if err != nil {
		return err
	}
	charge := func() (string, error) {
		key := "order-17-payment"
		sim.Effect(ctx, "charge $40", key)
		return "paid", nil
	}
	_, err = sim.Step(ctx, "charge", charge)
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "ship", ship)
	return err
}

func reserve() (string, error) { return "lamp", nil }
func ship() (string, error)    { return "box-7", nil }
