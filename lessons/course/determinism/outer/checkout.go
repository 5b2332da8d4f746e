package checkout

import (
	"fmt"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	total := 0
	price := func() (bool, error) {
		total = 40
		return true, nil
	}
	_, err := sim.Step(ctx, "price", price)
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "charge", charge(total))
	return err
}

func charge(dollars int) func() (int, error) {
	return func() (int, error) {
		fmt.Printf("charged $%d\n", dollars)
		return dollars, nil
	}
}
