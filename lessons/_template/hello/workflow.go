package hello

import (
	"fmt"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	fmt.Println("Hello")
	name, err := sim.Step(ctx, "pick", func() (string, error) {
		return "Gopher", nil
	})
	if err != nil {
		return err
	}
	fmt.Println("Goodbye,", name)
	return nil
}
