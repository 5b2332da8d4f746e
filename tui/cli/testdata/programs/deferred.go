package deferred

import (
	"fmt"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	defer fmt.Println("deferred")
	for _, id := range []string{"fetch", "process"} {
		if _, err := sim.Step(ctx, id, func() (int, error) { return 1, nil }); err != nil {
			return err
		}
	}
	return nil
}
