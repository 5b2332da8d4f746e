package stuck

import (
	"fmt"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	approved := make(chan bool)
	fmt.Println("waiting for approval")
	if !<-approved {
		return nil
	}
	_, err := sim.Step(ctx, "ship", ship)
	return err
}

func ship() (string, error) { return "shipped", nil }
