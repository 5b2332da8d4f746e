package order

import (
	"fmt"

	"reentry/sim"
)

type Quote struct{ Cents int }

func Workflow(ctx *sim.Context) error {
	for _, item := range []string{"lamp", "rug"} {
		q, err := sim.Step(ctx, "quote", quote(item))
		if err != nil {
			return err
		}
		_, err = sim.Step(ctx, "charge",
			pay(ctx, item, q.Cents))
		if err != nil {
			return err
		}
	}
	return nil
}

// This simulates the shop. Don't change it.

func quote(item string) func() (Quote, error) {
	prices := map[string]int{"lamp": 4000, "rug": 2500}
	return func() (Quote, error) {
		return Quote{Cents: prices[item]}, nil
	}
}

func pay(
	ctx *sim.Context, item string, cents int,
) func() (int, error) {
	return func() (int, error) {
		sim.Effect(ctx, fmt.Sprint("charge ", cents), item)
		return cents, nil
	}
}
