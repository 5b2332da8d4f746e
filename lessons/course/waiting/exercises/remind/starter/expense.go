package expense

import (
	"errors"
	"time"

	"reentry/sim"
)

const day = 24 * time.Hour

func ask(ctx *sim.Context, who string) (bool, error) {
	return sim.Wait[bool](ctx, who, 3*day)
}

func Workflow(ctx *sim.Context) error {
	approvers := []string{"manager", "finance"}
	for _, who := range approvers {
		approved, err := ask(ctx, who)
		if err != nil {
			return err
		}
		if !approved {
			return errors.New(who + " said no")
		}
	}
	_, err := sim.Step(ctx, "pay", pay)
	return err
}

// This simulates the office. Don't change it.

func pay() (string, error) { return "paid", nil }

func remind(who string) func() (string, error) {
	return func() (string, error) {
		return "reminded " + who, nil
	}
}

var _ = remind // until ask calls it
