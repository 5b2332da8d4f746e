package double

import (
	"fmt"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	n, err := sim.Step(ctx, "fetch", func() (int, error) { return 21, nil })
	if err != nil {
		return err
	}
	n, err = sim.Step(ctx, "double", func() (int, error) { return 2 * n, nil })
	fmt.Println("answer", n)
	return err
}
