package report

import (
	"fmt"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	defer fmt.Println("deferred")
	data := load(ctx)
	_, err := sim.Step(ctx, "total", total(data))
	return err
}

func load(ctx *sim.Context) (data []int) {
	defer func() {
		if recover() != nil {
			fmt.Println("recovered, using no data")
		}
	}()
	data, err := sim.Step(ctx, "fetch", fetch)
	if err != nil {
		panic(err)
	}
	return data
}

func fetch() ([]int, error) {
	return []int{1, 2, 3}, nil
}

func total(data []int) func() (int, error) {
	return func() (int, error) {
		sum := 0
		for _, n := range data {
			sum += n
		}
		fmt.Println("total", sum)
		return sum, nil
	}
}
