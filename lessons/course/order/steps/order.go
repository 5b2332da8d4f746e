package steps

import "reentry/sim"

func Workflow(ctx *sim.Context) error {
	s := shop{ctx}
	_, err := sim.Step(ctx,
		"charge", s.charge)
	if err == nil {
		_, err = sim.Step(ctx,
			"ship", s.ship)
	}
	return err
}

func (s shop) charge() (string, error) {
	sim.Effect(s.ctx, "charge $40", "")
	return "paid", nil
}

func (s shop) ship() (string, error) {
	sim.Effect(s.ctx, "ship lamp", "")
	return "sent", nil
}

type shop struct{ ctx *sim.Context }
