package expense

import (
	"errors"
	"time"

	"reentry/sim"
)

const day = 24 * time.Hour

func ask(ctx *sim.Context, who string) (bool, error) {
	approved, err := sim.Wait[bool](ctx, who, day)
	if !errors.Is(err, sim.ErrTimeout) {
		return approved, err
	}
	_, err = sim.Step(ctx, "remind", remind(who))
	if err != nil {
		return false, err
	}
	return sim.Wait[bool](ctx, who, 2*day)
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
