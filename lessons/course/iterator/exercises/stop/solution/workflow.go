package shipping

import (
	"iter"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	next, stop := iter.Pull(orders)
	defer stop()
	for range 2 {
		order, _ := next()
		_, err := sim.Step(ctx, "ship", ship(order))
		if err != nil {
			return err
		}
	}
	return nil
}

func orders(yield func(int) bool) {
	order := 101
	for yield(order) {
		order++
	}
}

func ship(order int) func() (int, error) {
	return func() (int, error) { return order, nil }
}
