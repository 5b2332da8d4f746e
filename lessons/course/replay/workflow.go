package replay

import (
	"fmt"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	fmt.Println("top")
	in, err := sim.Step(ctx, "fetch", fetch)
	if err != nil {
		return err
	}
	out, err := sim.Step(ctx, "process", twice(in))
	if err != nil {
		return err
	}
	fmt.Println("complete", out)
	return nil
}

func fetch() ([]int, error) {
	fmt.Println("fetching")
	return []int{1, 2, 3}, nil
}

func twice(in []int) func() ([]int, error) {
	return func() (out []int, _ error) {
		for _, n := range in {
			out = append(out, 2*n)
		}
		return out, nil
	}
}
