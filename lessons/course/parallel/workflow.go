package parallel

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	var wg sync.WaitGroup
	var cost [3]int
	var errs [3]error
	for i, id := range parts {
		wg.Go(func() {
			cost[i], errs[i] = quote(ctx, id)
		})
	}
	wg.Wait()
	fmt.Println("total", cost[0]+cost[1]+cost[2])
	return errors.Join(errs[:]...)
}

var parts = [3]string{"flight", "hotel", "car"}

func quote(ctx *sim.Context, id string) (int, error) {
	return sim.Step(ctx, id, func() (int, error) {
		time.Sleep(50 * time.Millisecond)
		return prices[id], nil
	})
}

var prices = map[string]int{
	"flight": 300, "hotel": 200, "car": 100,
}
