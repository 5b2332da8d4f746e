package order

import "reentry/sim"

func Workflow(ctx *sim.Context) error {
	_, err := sim.Step(ctx, "screen",
		call(ctx, "screen for fraud"))
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "charge",
		call(ctx, "charge $40"))
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "ship", call(ctx, "ship"))
	return err
}

func call(
	ctx *sim.Context, service string,
) func() (string, error) {
	return func() (string, error) {
		sim.Effect(ctx, service, "")
		return "done", nil
	}
}
