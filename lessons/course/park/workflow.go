package park

import (
	"fmt"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	defer func() {
		fmt.Println("recovered:", recover())
	}()
	fmt.Println("before")
	_, err := sim.Step(ctx, "fetch", fetch)
	fmt.Println("after")
	return err
}

func fetch() ([]int, error) {
	return []int{1, 2, 3}, nil
}
