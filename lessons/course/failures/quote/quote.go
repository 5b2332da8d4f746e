package quote

import (
	"fmt"
	"time"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	rate, err := sim.Step(ctx, "rate", liveRate,
		sim.Retry(3, time.Minute))
	if err != nil {
		fmt.Println("no live rate, using 100")
		rate = 100
	}
	_, err = sim.Step(ctx, "quote", quote(rate))
	return err
}

func liveRate() (int, error) { return 108, nil }

func quote(rate int) func() (int, error) {
	return func() (int, error) {
		fmt.Println("quoted at", rate)
		return rate, nil
	}
}
