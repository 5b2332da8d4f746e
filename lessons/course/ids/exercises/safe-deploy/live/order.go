package order

import (
	"fmt"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	_, err := sim.Step(ctx, "charge", pay("lamp"))
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "ship", ship)
	return err
}

// This simulates the shop. Don't change it.

func pay(item string) func() (string, error) {
	return func() (string, error) {
		fmt.Println("paid for", item)
		return "paid for " + item, nil
	}
}

func ship() (string, error) { return "shipped", nil }
