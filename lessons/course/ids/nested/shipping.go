package shipping

import "reentry/sim"

func Workflow(ctx *sim.Context) error {
	ship := func() (string, error) {
		to, err := sim.Step(ctx, "label", label)
		if err != nil {
			return "", err
		}
		return "sent to " + to, nil
	}
	_, err := sim.Step(ctx, "ship", ship)
	return err
}

func label() (string, error) { return "Oslo", nil }
