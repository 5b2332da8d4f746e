package fallback

import (
	"fmt"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	in, err := load(ctx)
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

// load falls back on zeros.
func load(ctx *sim.Context) (in []int, _ error) {
	defer func() {
		if recover() != nil {
			fmt.Println("using default data")
			in = []int{0, 0, 0}
		}
	}()
	return sim.Step(ctx, "fetch", fetch)
}

func fetch() ([]int, error) {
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
