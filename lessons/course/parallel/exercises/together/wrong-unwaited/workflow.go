package trip

import (
	"errors"
	"sync"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	var cost [3]int
	var errs [3]error
	var wg sync.WaitGroup
	for i, id := range parts {
		wg.Go(func() {
			cost[i], errs[i] = quote(ctx, id)
		})
	}
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	_, err := sim.Step(ctx, "book", func() (int, error) {
		return prices["flight"] + prices["hotel"] + prices["car"], nil
	})
	return err
}

var parts = [3]string{"flight", "hotel", "car"}

func quote(ctx *sim.Context, id string) (int, error) {
	return sim.Step(ctx, id, func() (int, error) {
		return prices[id], nil
	})
}

var prices = map[string]int{
	"flight": 300, "hotel": 200, "car": 100,
}
