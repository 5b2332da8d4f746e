package shipping

import (
	"fmt"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	items := []string{"lamp", "desk", "rug"}
	for _, item := range items {
		_, err := sim.Step(ctx, "pack", pack(item))
		if err != nil {
			return err
		}
	}
	return nil
}

func pack(item string) func() (string, error) {
	return func() (string, error) {
		fmt.Println("packed the", item)
		return item, nil
	}
}
