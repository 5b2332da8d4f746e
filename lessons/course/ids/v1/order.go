package order

import (
	"fmt"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	_, err := sim.Step(ctx, "charge", charge)
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "ship", ship)
	return err
}

func charge() (int, error) {
	fmt.Println("charged $40")
	return 40, nil
}

func ship() (string, error) {
	fmt.Println("shipped")
	return "box-7", nil
}
