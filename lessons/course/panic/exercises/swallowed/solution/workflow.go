package stock

import (
	"fmt"

	"reentry/sim"
)

// load counts one site, or returns 0 if that panics.
func load(ctx *sim.Context, id string) (int, error) {
	return sim.Step(ctx, id, func() (n int, _ error) {
		defer func() {
			if recover() != nil {
				n = 0
			}
		}()
		return count(id), nil
	})
}

func Workflow(ctx *sim.Context) error {
	total := 0
	for _, id := range []string{"shop", "depot"} {
		n, err := load(ctx, id)
		if err != nil {
			return err
		}
		total += n
	}
	_, err := sim.Step(ctx, "report", func() (int, error) {
		fmt.Println("in stock:", total)
		return total, nil
	})
	return err
}

// count is someone else's code. Don't change it.
func count(site string) int {
	if site == "depot" {
		panic("the depot is offline")
	}
	return 12
}
