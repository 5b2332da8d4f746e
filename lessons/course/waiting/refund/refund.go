package refund

import (
	"errors"
	"fmt"
	"time"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	approved, err := sim.Wait[bool](ctx,
		"approval", 48*time.Hour)
	switch {
	case errors.Is(err, sim.ErrTimeout):
		_, err = sim.Step(ctx, "escalate", escalate)
	case err != nil:
		return err
	case approved:
		_, err = sim.Step(ctx, "refund", refund)
	default:
		_, err = sim.Step(ctx, "decline", decline)
	}
	return err
}

func refund() (string, error) {
	fmt.Println("refunded $900")
	return "refunded", nil
}

func decline() (string, error) {
	fmt.Println("mail: no refund, sorry")
	return "declined", nil
}

func escalate() (string, error) {
	fmt.Println("no answer: passed to the director")
	return "escalated", nil
}
