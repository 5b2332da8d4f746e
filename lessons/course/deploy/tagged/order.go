package order

import (
	"fmt"
	"time"

	"reentry/sim"
)

type Quote struct {
	Total int `json:"Price"`
}

func Workflow(ctx *sim.Context) error {
	q, err := sim.Step(ctx, "quote", quote)
	if err != nil {
		return err
	}
	err = sim.Sleep(ctx, "cool-off", 24*time.Hour)
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "charge",
		pay(ctx, "lamp", q.Total))
	return err
}

func quote() (Quote, error) {
	return Quote{Total: 40}, nil
}

func pay(
	ctx *sim.Context, item string, dollars int,
) func() (int, error) {
	return func() (int, error) {
		charge := fmt.Sprint("charge $", dollars)
		sim.Effect(ctx, charge, "order-17-"+item)
		return dollars, nil
	}
}
