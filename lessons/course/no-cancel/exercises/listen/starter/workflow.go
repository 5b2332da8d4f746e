package listen

import (
	"context"

	"reentry/sim"
)

func sendInvoices(ctx context.Context, send func(int)) {
	for n := 1; n <= 5; n++ {
		send(n)
	}
}

// This simulates the user, and records what was sent.

func Workflow(ctx *sim.Context) error {
	_, err := sim.Step(ctx, "early", cancelDuring(2))
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "late", cancelDuring(4))
	return err
}

func cancelDuring(invoice int) func() ([]int, error) {
	return func() (outbox []int, _ error) {
		ctx := context.Background()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		sendInvoices(ctx, func(n int) {
			outbox = append(outbox, n)
			if n == invoice {
				cancel()
			}
		})
		return outbox, nil
	}
}
