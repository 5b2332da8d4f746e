package plain

import (
	"time"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	o := order{ctx}
	_, err := o.charge()
	if err == nil {
		_, err = o.ship()
	}
	return err
}

func (o order) charge() (string, error) {
	sim.Effect(o.ctx, "charge $40", "")
	return "paid", nil
}

func (o order) ship() (string, error) {
	time.Sleep(600 * time.Millisecond)
	sim.Effect(o.ctx, "ship lamp", "")
	return "sent", nil
}

type order struct{ ctx *sim.Context }
